#include "backends/machine.h"

#include <sched.h>
#include <sys/utsname.h>

#include <cmath>
#include <cstdlib>

#include "base/system.h"
#include "base/text.h"

namespace gfnprof {

std::string version() {
    return GFNPROF_VERSION;
}

std::string cpuModel() {
    return systemField("/proc/cpuinfo", "model name");
}

Values describeMachine() {
    utsname system{};
    ::uname(&system);
    cpu_set_t allowed{};
    ::sched_getaffinity(0, sizeof allowed, &allowed);
    const std::string model = cpuModel();
    Values machine{{"cpu", model.empty() ? std::string(system.machine) : model},
                   {"cores", std::int64_t{CPU_COUNT(&allowed)}},
                   {"memory_mb", std::round(systemNumber("/proc/meminfo", "MemTotal") / 1e6)},
                   {"host", hostName()},
                   {"os", std::string(system.sysname) + " " + system.release},
                   {"gfnprof", version()},
#ifdef __clang__
                   {"compiler", __VERSION__},
#else
                   {"compiler", "GCC " __VERSION__},
#endif
                   {"build_type", GFNPROF_BUILD_TYPE}};
    if (double load = 0; ::getloadavg(&load, 1) == 1) machine.set("load_1min", std::round(100 * load) / 100);
    if (std::getenv("SLURM_JOB_ID") == nullptr) return machine;
    machine.set("slurm_restart_count", std::int64_t{0});
    for (const char* name : {"SLURM_JOB_ID", "SLURM_ARRAY_JOB_ID", "SLURM_ARRAY_TASK_ID", "SLURM_RESTART_COUNT"}) {
        const char* value = std::getenv(name);
        if (const auto number = text::parseInteger(value != nullptr ? value : ""))
            machine.set(text::lower(name), *number);
    }
    if (const char* node = std::getenv("SLURMD_NODENAME")) machine.set("slurm_node", node);
    return machine;
}

}  // namespace gfnprof
