"""Holds the script between two iterations until gfnprof asks for more, and reports each one."""

from __future__ import annotations

import math
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from gfnprof.compiling import CompileWatch
from gfnprof.gpus import HISTORY, after_gpu_profile, wait_for_gpus
from gfnprof.recorder import iteration_line, phase_key, to_float
from gfnprof_script import facts, rule
from gfnprof_script.channel import Channel
from gfnprof_script.clock import Clock, Stretch
from gfnprof_script.compile_modes import CompileModes
from gfnprof_script.hooks import Hooks
from gfnprof_script.own_code import OwnCode, Stack
from gfnprof_script.pattern import Pattern, Place
from gfnprof_script.profile_pass import ProfilePass
from gfnprof_script.revision import Revision, RevisionError
from gfnprof_script.sampler import Sampler, stack_of_thread
from gfnprof_script.slow_work import SlowWork

# A script that differentiates this often without an optimiser updates its weights by hand.
MOST_BACKWARDS_WITHOUT_OPTIMIZER = 200
MOST_PLACES_NAMED = 3
ADVICE = (
    "If it updates its weights without torch.optim, name the function that does with --iteration-end MODULE:FUNCTION"
)


class Session:
    def __init__(
        self, case: dict[str, Any], folder: Path, channel: Channel, own: OwnCode, revision: Revision | None
    ) -> None:
        self._case, self._config = case, case["config"]
        self._folder = folder
        self._channel = channel
        self._own = own
        self._revision = revision
        self.remark = channel.remark
        self.clock = Clock()
        self.hooks = Hooks(self.clock, self._guarded(self._end_step), self._note_backward_without_optimizer)
        self._sampler = Sampler(self.clock, self._notice_stall)
        self._modes = CompileModes(self._config, self.hooks)
        self._watch = CompileWatch(lambda text: channel.remark(text + "."), own.is_own)
        self._slow_work = SlowWork(own)
        self._function: str | None = self._config.get("iteration_end")
        self._fixed_steps: int | None = self._config.get("steps_per_iteration") or (1 if self._function else None)
        self._pattern = Pattern(self._fixed_steps)
        self._has_marks = False
        self._loop: Stack = ()
        self._places: set[Place] = set()
        self._backwards = 0
        self._stall_ns = 1e9 * min(60, case["settings"]["child_timeout"] / 2)
        self._stalled_from_ns = 0.0

        self._prepared: dict[str, Any] | None = None
        self._ready: deque[Stretch] = deque()
        self._pass: ProfilePass | None = None
        self._found = self._reported = self._due = self._found_ns = 0
        self._has_ended = self._is_fresh_start = False
        #: Is the number of the first timed iteration that the script's own profile of the GPU has slowed.
        self._first_after_profile: int | None = None

    def begin(self) -> None:
        self._began = time.perf_counter()
        self._sampler.start()
        self.clock.start()

    def end(self) -> NoReturn:
        """The script has come to its own end."""
        self.clock.stop()
        self._has_ended = True
        self._take([] if self._has_marks else self._pattern.finish())
        if self._prepared is None and not self._ready:
            self._channel.end("failed", "the script ended, and " + self._why_no_iteration())
        self._serve()
        raise AssertionError("only the end of the commands ends that")

    def fail(self, cause: str) -> NoReturn:
        """The profiling pass can reach code that the timed iterations did not need, such as the script's end."""
        if self._pass is None:
            self._channel.end("failed", cause)
        self._channel.remark(f"The script failed in the profiling pass, after all timed iterations: {cause}")
        self.end()

    def ending_iterations(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return self.hooks.followed_by(function, self._guarded(self._end_call))

    def take_marks(self) -> bool:
        """The script has made a `gfnprof.Run`. Says whether its marks count."""
        if self._fixed_steps is not None or self.clock.thread is None:
            return False
        had_marks, self._has_marks = self._has_marks, True
        if self._found > 0:
            before = "its earlier marks" if had_marks else rule.describe_steps(self._pattern.cycle, self._own)
            self._remark_on_change(rule.describe_change(self._found, before, "a new gfnprof.Run"))
        self.clock.stop()
        self.clock.finds_phases, self.clock.usual_phases = False, []
        return True

    def begin_marked_iteration(self) -> None:
        self._watch.news(timed=False)
        self._notice_gpu()
        if self.clock.synchronize is not None:
            self.clock.synchronize()
        self.clock.start()

    def end_marked_iteration(self) -> None:
        self._guarded(self._end_marked_iteration)()

    def _end_marked_iteration(self) -> None:
        self._take([self._stop_clock()])
        self._serve()

    def evaluate(self, given: dict[str, Any]) -> None:
        if self._pass is None and self._prepared is not None:
            numbers = {key: to_float(value) for key, value in given.items() if value is not None}
            self._channel.write("evaluation", iteration=self._found, seconds=self._found_ns / 1e9, **numbers)

    def _guarded(self, action: Callable[..., object]) -> Callable[..., None]:
        """A fault of the launcher's must not reach the script, which could catch it."""

        def guarded(*arguments: Any) -> None:
            try:
                if self.clock.thread is not None:
                    action(*arguments)
            except RevisionError as error:
                self._channel.end("failed", str(error))
            except Exception as error:
                traceback.print_exc()
                self._channel.end("failed", f"gfnprof could not follow the script: {error!r}"[:500])

        return guarded

    def _end_step(self, optimizer: Any) -> None:
        if self._has_marks or self._function is not None:
            self._modes.apply(optimizer)
        elif self._is_training_thread():
            stretch = self._stop_clock()
            self._modes.apply(optimizer)
            lines = tuple((file, line) for file, _, _, line in self._loop if self._own.is_own(file))
            # The first weight stands for an optimiser, since some scripts make theirs anew.
            weight = next((group["params"][0] for group in optimizer.param_groups if group["params"]), optimizer)
            self._add(Place(id(weight), type(optimizer).__name__, lines), stretch)

    def _end_call(self, result: Any) -> None:
        if self._is_training_thread():
            if "jax" in sys.modules:
                sys.modules["jax"].block_until_ready(result)
            self._add(Place(), self._stop_clock())

    def _is_training_thread(self) -> bool:
        if not self._loop:
            self.clock.thread = threading.get_ident()
        return self.clock.thread == threading.get_ident()

    def _notice_gpu(self) -> None:
        if self.clock.synchronize is None and "torch" in sys.modules and sys.modules["torch"].cuda.is_initialized():
            self.clock.synchronize = wait_for_gpus

    def _stop_clock(self) -> Stretch:
        self._notice_gpu()
        stretch = self.clock.stop()
        self._stalled_from_ns = self.clock.running_ns()
        self._loop = stack_of_thread(threading.get_ident())
        if HISTORY.was_profiled and self._first_after_profile is None and self.clock.synchronize is not None:
            self._first_after_profile = max(self._found, self._config["warmup_iters"]) + 1
        is_timed = self._pass is None and self._found >= self._config["warmup_iters"] and self._prepared is not None
        if self._pass is None and (news := self._watch.news(is_timed)) is not None:
            stretch.compilations.append(news)
        return stretch

    def _add(self, place: Place, stretch: Stretch) -> None:
        before = self._pattern.cycle
        is_warmup = self._found < self._config["warmup_iters"]
        iterations = self._pattern.add(place, stretch, not all(self.hooks.optimizers.values()), is_warmup)
        cycle = self._pattern.cycle
        if before and set(before) != set(cycle):
            steps = [rule.describe_steps(places, self._own) for places in (before, cycle)]
            self._remark_on_change(rule.describe_change(self._found, *steps))
        elif (
            before
            and iterations
            and not is_warmup
            and (others := self._places - set(cycle))
            and len(others) <= MOST_PLACES_NAMED
        ):
            steps = [rule.describe_steps([other], self._own) for other in others]
            for step in steps:
                self._channel.remark(f"Some iterations also hold a step of {step}.")
        if iterations:
            self._places.clear()
        elif self._fixed_steps is None:
            self._places.add(place)
        self._take(iterations)
        self._serve()
        self.clock.start()

    def _remark_on_change(self, text: str) -> None:
        if self._pass is not None:
            text = "In the profiling pass, the script went on to other work than was timed. " + text
        is_warmup = self._found < self._config["warmup_iters"]
        self._channel.remark(text, is_warning=not is_warmup)
        if is_warmup and self._prepared is not None:
            self._report_prepared(self._prepared | self._rule())

    def _take(self, iterations: list[Stretch]) -> None:
        self._found += len(iterations)
        self._found_ns += sum(iteration.nanoseconds for iteration in iterations)
        self._ready += iterations

    def _serve(self) -> None:
        """Returns when the script is to go on."""
        if self._prepared is None:
            # Only a second iteration shows what was compiled.
            if len(self._ready) < (1 if self._config["compile"] == "eager" else 2) and not self._has_ended:
                self._channel.write("alive")
                return
            self._describe()
        while True:
            while self._ready and self._due > 0:
                self._report(self._ready.popleft())
            if self._pass is not None and (self._has_ended or self._profile_ready_iterations(self._pass)):
                self._finish_profile(self._pass)
            if (self._due > 0 or self._pass is not None) and not self._has_ended:
                return
            self._channel.reply(script_has_ended=self._has_ended and not self._ready)
            self._obey(self._channel.read())

    def _obey(self, order: dict[str, Any]) -> None:
        self._due = order["count"] if order["command"] == "advance" else 0
        if order["command"] == "profile":
            self._reported += len(self._ready)
            self._ready.clear()
            self._is_fresh_start = order["iteration"] == 0
            seconds_each = self._found_ns / self._found / 1e9
            self._pass = ProfilePass(self._case, order.get("seconds"), seconds_each, self.clock, self._sampler)
            if not self._has_ended:
                self._pass.begin(self._folder, self._channel, self._is_fresh_start)

    def _describe(self) -> None:
        weights = facts.weights_of(optimizer for optimizer, has_stepped in self.hooks.optimizers.items() if has_stepped)
        used = facts.options_in_use(weights)
        if problem := facts.why_not_as_asked(self._config, used):
            self._channel.end("failed", problem)
        self._channel.write("described", config=used | {"source": self._own.digest()}, machine=facts.machine_facts())
        if reason := self._modes.why_not_compiled():
            self._channel.end("skipped", reason)
        if self._revision is not None and (untracked := self._revision.check_imports(self._own)):
            names = ", ".join(untracked[:MOST_PLACES_NAMED]) + ", …" * (len(untracked) > MOST_PLACES_NAMED)
            self._channel.remark(f"The revision has no {names} of its own, so it ran with today's.", is_warning=True)
        first = self._ready[0] if self._has_marks else self._pattern.setup
        prepared = {
            "parameters": sum(weight.numel() for weight in weights),
            "setup_s": time.perf_counter() - self._began - self._found_ns / 1e9,
            "first_loss": first.values.get("loss", math.nan) if first is not None else math.nan,
        }
        self._report_prepared(prepared | self._rule())

    def _rule(self) -> dict[str, Any]:
        if self._has_marks:
            return {"iteration_rule": rule.OWN_MARKS, "iteration_steps": None}
        text = rule.describe_rule(self._pattern.cycle, self._function, self._own)
        return {"iteration_rule": text, "iteration_steps": None if self._function else len(self._pattern.cycle)}

    def _report_prepared(self, prepared: dict[str, Any]) -> None:
        self._prepared = prepared
        totals = self._watch.totals(self._own.name_of) or {"seconds": 0}
        self._channel.write("prepared", **prepared, compiled=totals | self._modes.parts())

    def _report(self, iteration: Stretch) -> None:
        phases = {phase_key(name): spent for name, spent in iteration.phase_ns.items()}
        self._channel.write_soon(iteration_line(iteration.nanoseconds, False, iteration.values, phases))
        self._due -= 1
        self._examine(iteration)
        if self._reported == self._first_after_profile and HISTORY.peak_mb() is not None:
            self._channel.write("described", machine={"after_gpu_profile": self._reported})
            self._channel.remark(after_gpu_profile(self._reported), is_warning=True)
        for news in iteration.compilations:
            if news["seconds"] > 0:
                self._channel.write("compilation", iteration=self._reported, **news)
        if iteration.compilations and self._prepared is not None:
            self._report_prepared(self._prepared)
        if self._reported == self._config["warmup_iters"] + self._config["n_iterations"]:
            for optimizer, has_stepped in self.hooks.optimizers.items():
                if not has_stepped:
                    self._channel.remark(rule.describe_idle(type(optimizer).__name__))

    def _examine(self, iteration: Stretch, is_slowed: bool = False) -> None:
        self._reported += 1
        if is_slowed or iteration.compilations:
            return
        if (fields := self._slow_work.examine(iteration, self._loop)) is not None:
            self._channel.write("slow_work", iteration=self._reported, **fields)

    def _profile_ready_iterations(self, profile: ProfilePass) -> bool:
        """Says whether the pass is over."""
        self._channel.write_soon('{"event":"alive"}\n')
        while self._ready:
            iteration = self._ready.popleft()
            self._examine(iteration, is_slowed=not profile.is_sampled)
            if profile.take(iteration):
                return True
        return False

    def _finish_profile(self, profile: ProfilePass) -> None:
        code, self._pass = profile.finish(), None
        # gfnprof starts a script that has ended again, which gives a better profile than these few samples.
        if self._has_ended and not profile.has_trace and not self._is_fresh_start:
            return
        if (fields := code.fields(self._own, self._watch.files())) is not None:
            self._channel.write("profile", code=fields)

    def _why_no_iteration(self) -> str:
        if self._loop:
            return "it had not made two iterations. The first counts as its set-up"
        if self._function is not None:
            return f"{self._function} had never returned. Is its module imported under that name?"
        if self._has_marks:
            return "its gfnprof.Run had marked no iteration"
        return "no optimiser had made a step in its process. " + ADVICE

    def _note_backward_without_optimizer(self) -> None:
        self._backwards += 1
        if self._backwards == MOST_BACKWARDS_WITHOUT_OPTIMIZER and self._fixed_steps is None and not self._has_marks:
            self._channel.end(
                "failed", f"the script called backward {self._backwards} times, with no optimiser. {ADVICE}"
            )

    def _notice_stall(self, stack: Stack) -> None:
        """Runs on the sampler's thread. It says this on stderr, since any event would count as a sign of life."""
        self._channel.send_late_lines()
        if not self._loop:
            del self.clock.samples[:]
        if self.clock.running_ns() - self._stalled_from_ns > self._stall_ns:
            self._stalled_from_ns = math.inf
            advice = "" if self._loop or self._function else f" {ADVICE}."
            place = self._own.place_of(stack)
            print(
                f"\ngfnprof: no iteration has ended for {self._stall_ns / 1e9:g} s. The script is at {place}.{advice}",
                file=sys.__stderr__,
                flush=True,
            )
