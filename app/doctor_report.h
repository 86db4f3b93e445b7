#pragma once

// The report of `gfnprof doctor`. It is meant to be posted, so it names no user, home folder or host.

#include "app/doctor_checks.h"

namespace gfnprof::app::doctor {

/// Gives the facts without those that identify the machine, and with the system's and the driver's versions.
Values publicFacts(const Values& machine);
/// Puts `~`, `<user>` and `<host>` in place of the home folder and those names.
Check withoutPrivateWords(Check check);

/// Gives one line, such as "works   device cpu, eager: …".
std::string toLine(const Check& check);
std::string toPlainText(const Values& facts, const std::vector<Check>& checks, bool isComplete);
std::string toJson(const Values& facts, const std::vector<Check>& checks, bool isComplete);

}  // namespace gfnprof::app::doctor
