#pragma once

// Between gfnprof and gfnprof-guard, which is run as: gfnprof-guard private|shared PROGRAM [ARGUMENT...]

namespace gfnprof::process {

/// Where a child writes its events, so that nothing that it prints can spoil them.
inline constexpr int kEventsDescriptor = 3;

/// A socket to gfnprof. When it closes, however gfnprof ended, the guard ends the child. The guard sends one int over
/// it: the child's wait status, or minus the errno with which it could not be started.
inline constexpr int kLifelineDescriptor = 4;

/// The child gets a TMPDIR of its own, which is removed afterwards.
inline constexpr const char* kPrivateTemp = "private";
inline constexpr const char* kSharedTemp = "shared";

}  // namespace gfnprof::process
