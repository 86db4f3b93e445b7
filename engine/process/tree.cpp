#include "process/tree.h"

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace gfnprof::process {

void forEachDescendant(pid_t root, const std::function<void(pid_t)>& visit) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    for (std::vector parents{root}; !parents.empty();) {
        fs::directory_iterator thread("/proc/" + std::to_string(parents.back()) + "/task", ignored);
        parents.pop_back();
        for (; thread != fs::directory_iterator(); thread.increment(ignored)) {
            std::ifstream children(thread->path() / "children");
            for (pid_t child = 0; children >> child;) visit(parents.emplace_back(child));
        }
    }
}

}  // namespace gfnprof::process
