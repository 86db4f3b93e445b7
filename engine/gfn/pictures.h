#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <string>
#include <vector>

namespace gfnprof::gfn {

/// How terminal states are pictured. The kinds are those of the run record.
struct Chart {
    std::string kind;
    std::string xLabel;
    std::string yLabel;
    std::vector<double> x;
    std::vector<std::string> names;
};

/// How a trajectory is pictured. The kinds are those of the run record.
struct Drawing {
    std::string kind;
    std::string xLabel;
    std::string yLabel;
    std::int64_t size = 0;
};

/// What the Training page shows of an environment. Training uses none of it. The functions refer to their workload.
struct Pictures {
    Chart chart;
    /// Gives each state's bar or cell in the chart (−1 for none), or its two coordinates in a scatter.
    std::function<at::Tensor(const at::Tensor& states)> project;
    /// Gives the target in the chart. It is empty where the target is known only by enumerating the states.
    std::function<std::vector<double>()> target;
    Drawing drawing;
    /// Gives the pairs that draw one trajectory, from its states and its actions before the exit.
    std::function<at::Tensor(const at::Tensor& states, const at::Tensor& actions)> trace;
};

}  // namespace gfnprof::gfn
