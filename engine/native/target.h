#pragma once

#include "config/request.h"
#include "gfn/enumerate.h"
#include "record/events.h"

namespace gfnprof::native {

/// The exact target of a case that can be enumerated, from the user's cache if it is there, and then in it. A cache
/// that is damaged or cannot be written is done without. A `Message` says what happened.
gfn::TargetTable exactTarget(const config::Case& toRun, const EventSink& sink, const std::function<void()>& mayGoOn);

}  // namespace gfnprof::native
