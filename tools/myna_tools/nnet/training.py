"""Trains the acoustic network on alignments, in one process for each core, resuming from the last checkpoint."""

import logging
import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, distributed, multiprocessing
from tqdm import tqdm

from myna.base.arrays import Int8s, Int16s
from myna.base.saving import replacing
from myna_tools.common.processes import under_torchrun
from myna_tools.hmm.alignment import load_alignments
from myna_tools.nnet.batches import Episodes, draw_batch
from myna_tools.nnet.optimiser import Optimiser
from myna_tools.nnet.streaming_network import FRAMES_PER_STEP, HIDDEN_WIDTH, WIDTH, AcousticNetwork
from myna_tools.prepare.workspace import TYING, Workspace

log = logging.getLogger(__name__)

MOST_PROCESSES = 4  # on one machine; batch normalisation needs enough episodes in each
LEAST_PROCESS_FRAMES = 4400
WARM_UP_SHARE, MOST_WARM_UP_STEPS = 0.1, 60
DECAYING_SHARE = 0.6  # of the steps, at the end
CHECKPOINT_STEPS = 100
VALIDATION_BATCHES = 4
CHECKPOINT = "checkpoint.pt"
LARGE_CORPUS_MINUTES = 300


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch_frames: int  # shared among the processes
    peak_rate: float  # as a share of the optimiser's

    @staticmethod
    def suiting(minutes: float, fine_tuning: bool, steps: int | None = None) -> Schedule:
        if not fine_tuning:
            return Schedule(steps or int(np.clip(20 * minutes, 1000, 7000)), 18_000, 1)
        if minutes > LARGE_CORPUS_MINUTES:
            return Schedule(steps or int(min(4 * minutes, 7000)), 18_000, 0.45)
        return Schedule(steps or int(150 + 4 * minutes), 9000, 0.3)

    @staticmethod
    def adapting(minutes: float, steps: int | None = None) -> Schedule:
        return Schedule(steps or int(min(40 + 4 * minutes, 500)), 9000, 0.1)

    def rate_at(self, step: int) -> float:
        warm_up = min(MOST_WARM_UP_STEPS, WARM_UP_SHARE * self.steps)
        return self.peak_rate * min(step / warm_up, 1, (self.steps + 1 - step) / (DECAYING_SHARE * self.steps))


def _loss(network: AcousticNetwork, features: Int8s, units: Int16s) -> Tensor:
    """Cross-entropy, and a pull that keeps the logits near log probabilities, which lets int8 spend its range well."""
    logits, targets = network(torch.from_numpy(features)), torch.from_numpy(units).long()
    log_probabilities = logits.log_softmax(dim=1)
    log_sums = logits[:, 0] - log_probabilities[:, 0]
    cross_entropy = torch.nn.functional.nll_loss(log_probabilities, targets, ignore_index=-1)
    loss: Tensor = cross_entropy + 0.003 * log_sums.square().mean()
    return loss


def _validate(network: AcousticNetwork, batches: Iterable[tuple[Int8s, Int16s]]) -> float:
    network.eval()
    with torch.no_grad():
        loss = float(np.mean([_loss(network, *batch).item() for batch in batches]))
    network.train()
    return loss


def load_network(work: Workspace) -> AcousticNetwork:
    """The last checkpoint's network, ready to run."""
    network = AcousticNetwork(int(work.load(TYING)["units"].max()) + 1)
    network.load_state_dict(torch.load(work.folder / CHECKPOINT)["network"])
    return network.eval()


def _train_steps(work: Workspace, labels: str, stop: int, schedule: Schedule) -> None:
    """This process's share."""
    rank, processes = distributed.get_rank(), distributed.get_world_size()
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    alignments, prior_q8, tying = load_alignments(work, labels), work.index["prior_q8"], work.load(TYING)["units"]
    episodes = Episodes(work, alignments, tying.shape[1], held_out=False)
    frames = max(LEAST_PROCESS_FRAMES, schedule.batch_frames // processes) // FRAMES_PER_STEP * FRAMES_PER_STEP
    validation = []
    if rank == 0 and work.index["held_out"].any():
        unseen = Episodes(work, alignments, tying.shape[1], held_out=True)
        validation = [
            draw_batch(unseen, prior_q8, tying, frames, np.random.default_rng(n)) for n in range(VALIDATION_BATCHES)
        ]
    network = AcousticNetwork(int(tying.max()) + 1)
    optimiser = Optimiser(network, (WIDTH, HIDDEN_WIDTH))
    done = 0
    if work.has(CHECKPOINT):
        saved = torch.load(work.folder / CHECKPOINT)
        network.load_state_dict(saved["network"])
        done = saved["step"]
        if done:
            optimiser.load_state_dict(saved["optimiser"])

    losses = []
    for step in tqdm(range(done + 1, stop + 1), "training", schedule.steps, initial=done, disable=rank > 0 or None):
        loss = _loss(network, *draw_batch(episodes, prior_q8, tying, frames, np.random.default_rng([step, rank])))
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step(schedule.rate_at(step))
        losses.append(loss.item())
        if rank == 0 and (step % CHECKPOINT_STEPS == 0 or step == stop):
            with replacing(work.folder / CHECKPOINT) as partial:
                torch.save(
                    {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step}, partial
                )
            held_out = f", on the speech set aside {_validate(network, validation):.3f}" if validation else ""
            recent = np.mean(losses[-CHECKPOINT_STEPS:])
            log.info("step %d/%d in %d processes: loss %.3f%s", step, schedule.steps, processes, recent, held_out)


def _local_process(
    rank: int, processes: int, meeting: str, folder: Path, labels: str, stop: int, schedule: Schedule
) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    distributed.init_process_group("gloo", init_method=meeting, rank=rank, world_size=processes)
    torch.set_num_threads(max(1, len(os.sched_getaffinity(0)) // processes))
    _train_steps(Workspace(folder), labels, stop, schedule)
    distributed.destroy_process_group()


def train(work: Workspace, labels: str, stop: int, schedule: Schedule) -> None:
    """Goes on up to step `stop`, with the alignments saved under the name `labels`."""
    if work.has(CHECKPOINT) and torch.load(work.folder / CHECKPOINT)["step"] >= stop:
        return
    if under_torchrun():
        _train_steps(work, labels, stop, schedule)
        return
    processes = min(MOST_PROCESSES, len(os.sched_getaffinity(0)), schedule.batch_frames // LEAST_PROCESS_FRAMES)
    # Otherwise glibc hands each step's large tensors back to the kernel, and faults them in again on the next.
    os.environ.update(MALLOC_MMAP_THRESHOLD_=str(1 << 30), MALLOC_TRIM_THRESHOLD_=str(1 << 31))
    with tempfile.TemporaryDirectory() as scratch:
        arguments = (processes, f"file://{scratch}/meeting", work.folder, labels, stop, schedule)
        multiprocessing.spawn(_local_process, arguments, processes)  # type: ignore[attr-defined,no-untyped-call]
