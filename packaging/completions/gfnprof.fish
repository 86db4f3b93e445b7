function __gfnprof_complete
    set -l partial (commandline --cut-at-cursor --current-token)
    set -l words (commandline --cut-at-cursor --current-process --tokenize)
    set -e words[1]
    gfnprof --complete $words "$partial" 2>/dev/null
end
complete --command gfnprof --arguments '(__gfnprof_complete)'
