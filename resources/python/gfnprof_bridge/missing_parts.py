"""What the workloads need and torchgfn 2.4.1 does not ship, written against its public interfaces."""

from collections.abc import Callable
from typing import Any

import torch
from gfn.estimators import Estimator, PolicyMixin
from gfn.preprocessors import IdentityPreprocessor
from gfn.utils.modules import GraphScalarMLP
from torch_geometric.utils import to_dense_adj

from gfn import gflownet, gym


class LineMove:
    """A normal move, or a certain one where `certain` is set: the exit, or the way back to the start."""

    def __init__(self, normal: torch.distributions.Normal, certain: torch.Tensor) -> None:
        self.normal = normal
        self.certain = certain

    def sample(self) -> torch.Tensor:
        move: torch.Tensor = self.normal.sample()
        return move.masked_fill(self.certain, -torch.inf)

    def log_prob(self, move: torch.Tensor) -> torch.Tensor:
        density: torch.Tensor = self.normal.log_prob(move.masked_fill(self.certain, 0))
        return density.masked_fill(self.certain, 0).squeeze(-1)


class LinePolicy(PolicyMixin, Estimator):
    def __init__(self, module: torch.nn.Module, config: dict[str, Any], is_backward: bool) -> None:
        super().__init__(module, IdentityPreprocessor(2), is_backward)
        self.certain_at = 1 if is_backward else config["line_n_steps"]
        self.least, self.greatest = config["line_std_min"], config["line_std_max"]

    @property
    def expected_output_dim(self) -> int:
        return 2

    def to_probability_distribution(self, states: Any, module_output: torch.Tensor, **_: Any) -> LineMove:
        mean, raw = module_output.split(1, dim=-1)
        deviation = self.least + (self.greatest - self.least) * raw.sigmoid()
        return LineMove(torch.distributions.Normal(mean, deviation), states.tensor[..., 1:] == self.certain_at)


class AdjacencyFlow(GraphScalarMLP):
    """The library's own forward pass fails while it builds the adjacency matrix."""

    def forward(self, graphs: Any) -> Any:
        adjacency = to_dense_adj(graphs.edge_index, graphs.batch, max_num_nodes=self.n_nodes, batch_size=len(graphs))
        return self.head(self.backbone(adjacency.flatten(1)))


def ring_reward(config: dict[str, Any]) -> Callable[[Any], torch.Tensor]:
    nodes = config["ring_n_nodes"]

    def is_ring(graph: Any) -> bool:
        if graph.edge_index.shape[1] != nodes:
            return False
        successor = dict(graph.edge_index.t().tolist())
        walk = [0]
        for _ in range(nodes):
            walk.append(successor.get(walk[-1], -1))
        return walk[-1] == 0 and sorted(walk[:-1]) == list(range(nodes))

    def reward(states: Any) -> torch.Tensor:
        values = [config["ring_reward"] if is_ring(graph) else config["ring_reward_eps"] for graph in states.data.flat]
        return torch.tensor(values, dtype=torch.float32, device=config["device"]).view(states.batch_shape)

    return reward


class BitSequenceWithParents(gym.BitSequence):
    """The library's backward step empties, in every row, each slot that is the last of some row. Only fm takes it."""

    def backward_step(self, states: Any, actions: Any) -> Any:
        return self.States(states.tensor.scatter(-1, states.length[..., None] - 1, -1))


class LogVariance(gflownet.LogPartitionVarianceGFlowNet):
    """Keeps the mean score of its last batch, negated, which the library's loss computes and drops."""

    batch_log_z: torch.Tensor | None = None

    def get_scores(self, *arguments: Any, **keywords: Any) -> Any:
        scores = super().get_scores(*arguments, **keywords)
        self.batch_log_z = -scores.detach().mean()
        return scores
