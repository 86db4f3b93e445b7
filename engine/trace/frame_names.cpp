#include "trace/frame_names.h"

#include <algorithm>

#include "base/text.h"

namespace gfnprof::trace {
namespace {

/// The modules of Python 3.9 to 3.14 that torch imports, and common packages. Each has a space on both sides.
constexpr std::string_view kLibraries =
    " __future__ _bootlocale _collections_abc _colorize _compat_pickle _compression _frozen_importlib"
    " _frozen_importlib_external _opcode_metadata _py_warnings _pyio _sitebuiltins _weakrefset abc annotationlib"
    " argparse ast asyncio base64 bdb bisect bz2 calendar cmd codecs codeop collections colorsys compression"
    " concurrent contextlib contextvars copy copyreg cProfile csv ctypes dataclasses datetime decimal difflib dis"
    " email encodings enum fnmatch fractions functools genericpath getpass gettext glob graphlib gzip hashlib heapq"
    " hmac html http importlib inspect io ipaddress json keyword linecache locale logging lzma multiprocessing"
    " ntpath numbers opcode operator os pathlib pdb pickle pickletools pkgutil platform posixpath pprint pstats"
    " queue quopri random re reprlib runpy secrets selectors shlex shutil signal site socket sre_compile"
    " sre_constants sre_parse ssl stat statistics string struct subprocess sysconfig tarfile tempfile textwrap"
    " threading timeit token tokenize traceback types typing unittest urllib uu uuid warnings weakref xml zipfile"
    " zipimport"
    " accelerate apex cloudpickle datasets deepspeed dill einops functorch gfn gfnprof gfnprof_bridge gfnprof_script"
    " google hydra ipykernel IPython jax lightning lightning_fabric lightning_utilities matplotlib networkx numpy"
    " omegaconf pandas PIL psutil pytorch_lightning rdkit rich scipy script_backend sklearn sympy tensorboard"
    " tensordict timm torch torch_geometric torchgfn_backend torchmetrics torchrl torchvision tornado tqdm"
    " transformers triton typing_extensions wandb yaml zmq ";

bool isOwnFile(std::string_view file) {
    const auto has = [file](std::string_view part) { return file.find(part) != std::string_view::npos; };
    if (has("ipykernel_") || has("<ipython-input")) return true;
    if (!file.ends_with(".py") || has("-packages/") || has("lib/python") || has("torchinductor_")) return false;
    const std::string package(file.substr(0, file.find_first_of("/.")));
    return package.empty() || kLibraries.find(" " + package + " ") == std::string_view::npos;
}

}  // namespace

CodeFrame frameNamed(std::string_view name) {
    const std::size_t close = name.find("): ");
    const std::size_t open = close == std::string_view::npos ? close : name.rfind('(', close);
    if (open == std::string_view::npos) return {.function = std::string(name)};
    const std::string_view file = name.substr(0, open);
    return {.file = std::string(file),
            .function = std::string(name.substr(close + 3)),
            .firstLine = text::parseInteger(name.substr(open + 1, close - open - 1)).value_or(0),
            .isOwn = isOwnFile(file)};
}

std::string titleOf(const CodeFrame& frame) {
    return frame.function + (frame.file.empty() ? "" : " (" + frame.file + ":" + std::to_string(frame.firstLine) + ")");
}

}  // namespace gfnprof::trace
