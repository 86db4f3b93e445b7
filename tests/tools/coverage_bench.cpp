// Prints a line for each simulated machine and number of repeats, with tabs between: those two, the shares of the
// typical and the total ratio's intervals that cover a planted 5%, and the mean number of repeats.

#include <iostream>

#include "support/simulated_turns.h"

int main() try {
    using gfnprof::test::TurnSimulation;
    unsigned seed = 1000;
    for (const auto& machine : gfnprof::test::simulatedMachines()) {
        for (const int repeats : {1, 2, 3, 10, TurnSimulation::kAutomatic}) {
            const auto rates = TurnSimulation(machine, 1.05, ++seed).ratesOver(10'000, repeats);
            std::cout << machine.name << '\t'
                      << (repeats == TurnSimulation::kAutomatic ? "auto" : std::to_string(repeats)) << '\t'
                      << rates.typicalCovered << '\t' << rates.totalCovered << '\t' << rates.meanRepeats << '\n';
        }
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
