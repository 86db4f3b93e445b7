"""One iteration of torchgfn's training, eager or under torch.compile."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

from gfnprof.compiling import graph_count
from gfnprof_bridge.replay import Replay
from gfnprof_bridge.workloads import Config, build_gflownet, build_workload

Scope = Callable[[str], AbstractContextManager[Any]]


def no_scope(_name: str) -> AbstractContextManager[None]:
    return nullcontext()


class Trainer:
    def __init__(self, config: Config) -> None:
        self.config = config
        torch.manual_seed(config["seed"])
        self.workload = build_workload(config)
        self.model = build_gflownet(config, self.workload).to(config["device"])
        self.parameters = list(self.model.parameters())
        self._names = [name for name, _ in self.model.named_parameters()]
        groups: dict[str, list[torch.Tensor]] = {}
        # The library calls fm's one network logF, though it is the policy.
        rates = {} if config["loss"] == "fm" else {"logZ": "lr_logz", "logF": "lr_logf"}
        for name, parameter in self.model.named_parameters():
            groups.setdefault(rates.get(name.split(".")[0], "lr"), []).append(parameter)
        self.optimizer = torch.optim.Adam([{"params": members, "lr": config[rate]} for rate, members in groups.items()])
        self._initial = [parameter.detach().clone() for parameter in self.parameters]
        self._replay = Replay(config, self.workload) if config.get("replay_batch_size") else None
        self.restart()

        self._loss = self.model.loss
        self._whole: Callable[[], tuple[torch.Tensor, Any]] | None = None
        self._graphs_in_sampling = 0

    def compile(self) -> None:
        """Only wraps: torch.compile does its work in the first iterations."""
        mode = self.config["compile"]
        if mode == "eager":
            return
        options = {"mode": self.config["torch_compile_mode"], "fullgraph": self.config["compile_fullgraph"]}
        if mode in ("estimators", "both"):
            for name in ("pf", "pb", "logF"):
                if (estimator := getattr(self.model, name, None)) is not None:
                    estimator.module = torch.compile(estimator.module, **options)
        if mode in ("loss", "both"):
            self._loss = torch.compile(self._loss, **options)
        if mode == "step":
            self._whole = torch.compile(self._update, **options)

    def compiled_parts(self) -> dict[str, bool]:
        """A part counts only once Dynamo has captured a graph in it."""
        mode, graphs = self.config["compile"], graph_count()
        in_networks = self._graphs_in_sampling if mode == "both" else graphs
        in_loss = graphs - self._graphs_in_sampling if mode == "both" else graphs
        return {
            "estimators": mode in ("estimators", "both", "step") and in_networks > 0,
            "loss": mode in ("loss", "both", "step") and in_loss > 0,
            "step": mode == "step" and graphs > 0,
        }

    def restart(self) -> None:
        """Back to the first weights and draws, keeping what has been compiled."""
        for parameter, initial in zip(self.parameters, self._initial, strict=True):
            parameter.data.copy_(initial)
        for state in self.optimizer.state.values():
            for moment in state.values():
                moment.zero_()
        if self._replay is not None:
            self._replay.clear()
        self.model.batch_log_z = None
        # Another stream than the one that made the weights.
        torch.manual_seed(self.config["seed"] + 2**32)

    def state(self) -> dict[str, torch.Tensor]:
        """The weights, Adam's moments, the bytes of the random generators, and the replay buffer."""
        state = {f"random.{name}": source.get_rng_state() for name, source in self._generators().items()}
        for name, parameter in zip(self._names, self.parameters, strict=True):
            state[name] = parameter
            state |= {f"adam.{key}.{name}": value for key, value in self.optimizer.state.get(parameter, {}).items()}
        if self.model.batch_log_z is not None:
            state["batch_log_z"] = self.model.batch_log_z
        return state if self._replay is None else state | self._replay.state()

    def restore(self, state: dict[str, torch.Tensor]) -> None:
        """In place, which keeps what has been compiled."""
        self.restart()
        if self._replay is not None:
            self._replay.restore(state)
        self.model.batch_log_z = state.get("batch_log_z")
        for name, source in self._generators().items():
            source.set_rng_state(state[f"random.{name}"].byte())
        for name, parameter in zip(self._names, self.parameters, strict=True):
            parameter.data.copy_(state[name])
            for key in ("step", "exp_avg", "exp_avg_sq") if f"adam.step.{name}" in state else ():
                saved = state[f"adam.{key}.{name}"].to("cpu" if key == "step" else parameter.device, copy=True)
                self.optimizer.state[parameter].setdefault(key, saved).copy_(saved)

    def _generators(self) -> dict[str, Any]:
        kind = self.config["device"].partition(":")[0]
        return {"cpu": torch} | ({} if kind == "cpu" else {kind: getattr(torch, kind)})

    def iterate(self, phase: Scope = no_scope, scope: Scope = no_scope) -> tuple[float, Any]:
        """The loss and the trajectories. `scope` names the parts of a phase."""
        if self.config["device"].startswith("cuda") and self.config["compile"] != "eager":
            torch.compiler.cudagraph_mark_step_begin()
        if self._whole is not None:
            loss, batch = self._whole()
            return loss.item(), batch

        graphs = graph_count()
        with phase("sample"):
            batch = self._sample()
            if self._replay is None:
                samples = self.model.to_training_samples(batch)
        if self._replay is not None:
            with phase("replay"):
                samples = self._training_samples(batch)
        self._graphs_in_sampling += graph_count() - graphs
        with phase("loss"):
            loss = self._compute_loss(samples)
        with phase("backward"):
            with scope("zero gradients"):
                self.optimizer.zero_grad()
            loss.backward()
        with phase("optimizer"):
            self._clip(scope)
            self.optimizer.step()
            with scope("logging"):
                return loss.item(), batch

    def prime(self, seed: int) -> None:
        """Refills the caches with a batch of other draws. It leaves no trace in anything that is saved."""
        states = [(source, source.get_rng_state()) for source in self._generators().values()]
        for source, _ in states:
            source.manual_seed(seed)
        self.optimizer.zero_grad()
        batch_log_z = self.model.batch_log_z
        self._compute_loss(self._training_samples(self._sample(), adds_batch=False)).backward()
        self._clip()
        self.model.batch_log_z = batch_log_z
        for source, state in states:
            source.set_rng_state(state)

    def log_z(self) -> float | None:
        """The learned estimate, without touching a compiled function."""
        if self.config["loss"] == "tb":
            return float(self.model.logZ.item())
        if self.config["loss"] == "modified_db":
            return None
        if self.config["loss"] == "log_variance":
            return None if self.model.batch_log_z is None else float(self.model.batch_log_z.item())
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):
            first = self.workload.env.reset(1)
            log_flows = self.model.logF(first)
            if self.config["loss"] == "fm":
                log_flows = log_flows[first.forward_masks].logsumexp(0)
            return float(log_flows.item())

    def _sample(self) -> Any:
        workload = self.workload
        return self.model.sample_trajectories(
            workload.env, self.config["batch_size"], save_logprobs=workload.keeps_log_probs, **workload.policy_options
        )

    def _training_samples(self, batch: Any, adds_batch: bool = True) -> Any:
        """With replay, this extends `batch` by the drawn trajectories."""
        if self._replay is not None:
            if adds_batch:
                self._replay.add(batch)
            self._replay.extend(batch)
        return self.model.to_training_samples(batch)

    def _clip(self, scope: Scope = no_scope) -> None:
        if self.config["grad_clip"] != "off":
            with scope("clip"):
                torch.nn.utils.clip_grad_norm_(self.parameters, self.config["grad_clip"])

    def _compute_loss(self, samples: Any) -> Any:
        return self._loss(self.workload.env, samples, recalculate_all_logprobs=not self.workload.keeps_log_probs)

    def _update(self) -> tuple[torch.Tensor, Any]:
        """The iteration without clocks or scopes, which would each break the graph."""
        batch = self._sample()
        loss = self._compute_loss(self._training_samples(batch))
        self.optimizer.zero_grad()
        loss.backward()
        self._clip()
        self.optimizer.step()
        return loss, batch
