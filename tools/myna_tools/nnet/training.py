"""Trains a network on alignments, in one process for each core or GPU, resuming from the last checkpoint."""

import logging
import os
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, distributed, multiprocessing, nn
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from myna.base.arrays import Int8s, Int16s
from myna.base.saving import replacing
from myna_tools.common.processes import under_torchrun
from myna_tools.hmm.alignment import UNKNOWN, load_alignments
from myna_tools.nnet.batches import draw_stream, draw_windows
from myna_tools.nnet.encoder_network import EncoderNetwork
from myna_tools.nnet.episodes import Episodes
from myna_tools.nnet.streaming_network import FRAMES_PER_STEP, StreamingNetwork
from myna_tools.prepare.workspace import Workspace

log = logging.getLogger(__name__)

MOST_PROCESSES = 4  # on one machine; batch normalisation needs enough episodes in each
LEAST_PROCESS_FRAMES = 3000
WARM_UP_SHARE, MOST_WARM_UP_STEPS = 0.1, 60
DECAYING_SHARE = 0.6  # of the steps, at the end
CHECKPOINT_STEPS = 100
VALIDATION_BATCHES = 4
# Augmenting costs as much as the streaming network does, so each half of a batch comes again this much later.
ECHO_STEPS = 150
LARGE_CORPUS_MINUTES = 300

type Kind = type[StreamingNetwork] | type[EncoderNetwork]
type Batch = Sequence[Tensor]  # the network's inputs, then the unit of each output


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

    @staticmethod
    def for_encoder(minutes: float, fine_tuning: bool, steps: int | None = None) -> Schedule:
        """`fine_tuning` starts from an encoder that has already learned to score units."""
        if fine_tuning:
            return Schedule(steps or int(min(60 + 3 * minutes, 3000)), 6000, 0.5)
        return Schedule(steps or int(np.clip(2 * minutes, 500, 5000)), 9000, 1)

    def rate_at(self, step: int) -> float:
        warm_up = min(MOST_WARM_UP_STEPS, WARM_UP_SHARE * self.steps)
        return self.peak_rate * min(step / warm_up, 1, (self.steps + 1 - step) / (DECAYING_SHARE * self.steps))


@dataclass(frozen=True)
class Job:
    kind: Kind
    folder: Path  # the workspace's
    alignments_file: Path
    checkpoint: Path
    schedule: Schedule
    stop: int  # the step to go on to


class _Batches(Dataset[Batch]):
    """A step's batch depends only on its number and the process's."""

    def __init__(self, job: Job, held_out: bool) -> None:
        self._work, self._kind, self._rank = Workspace(job.folder), job.kind, distributed.get_rank()
        self._episodes = Episodes(self._work, load_alignments(job.alignments_file), self._work.tying.shape[1], held_out)
        frames = max(LEAST_PROCESS_FRAMES, job.schedule.batch_frames // distributed.get_world_size())
        self._frames = frames // (2 * FRAMES_PER_STEP) * (2 * FRAMES_PER_STEP)
        self._half_stream = lru_cache(2 * ECHO_STEPS + 1)(self._draw_half_stream)

    def _draw_half_stream(self, number: int) -> tuple[Int8s, Int16s]:
        work, random = self._work, np.random.default_rng([number, self._rank])
        return draw_stream(self._episodes, work.index.prior_q8, work.tying, self._frames // 2, random)

    def __getitem__(self, step: int) -> Batch:
        if self._kind is EncoderNetwork:
            random = np.random.default_rng([step, self._rank, 1])
            return list(map(torch.from_numpy, draw_windows(self._episodes, self._work.tying, self._frames, random)))
        (features, units), (later_features, later_units) = map(self._half_stream, (step, step + ECHO_STEPS))
        return torch.from_numpy(np.vstack([features, later_features])), torch.from_numpy(np.append(units, later_units))


def _device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", distributed.get_rank())) % torch.cuda.device_count())
    return torch.device("cuda", torch.cuda.current_device())


def _precision(device: torch.device) -> torch.dtype:
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float32
    return torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


def _loss(network: nn.Module, batch: Batch, device: torch.device) -> Tensor:
    """Cross-entropy, and a pull that keeps the logits near log probabilities, which lets int8 spend its range well."""
    *inputs, units = (each.to(device) for each in batch)
    with torch.autocast(device.type, torch.bfloat16, enabled=_precision(device) == torch.bfloat16):
        logits = network(*inputs).float()
    log_probabilities = logits.log_softmax(dim=1)
    log_sums = logits[:, 0] - log_probabilities[:, 0]
    cross_entropy = nn.functional.nll_loss(log_probabilities, units.long(), ignore_index=UNKNOWN)
    loss: Tensor = cross_entropy + 0.003 * log_sums.square().mean()
    return loss


def _validate(network: nn.Module, batches: Iterable[Batch], device: torch.device) -> float:
    network.eval()
    with torch.no_grad():
        loss = float(np.mean([_loss(network, batch, device).item() for batch in batches]))
    network.train()
    return loss


def save_start(network: nn.Module, checkpoint: Path) -> None:
    with replacing(checkpoint) as partial:
        torch.save({"network": network.state_dict(), "step": 0}, partial)


def load_network[Network: (StreamingNetwork, EncoderNetwork)](
    kind: type[Network], work: Workspace, checkpoint: Path
) -> Network:
    """Ready to run."""
    network = kind(int(work.tying.max()) + 1)
    network.load_state_dict(torch.load(checkpoint, "cpu")["network"])
    return network.eval()


def _train_steps(job: Job) -> None:
    """This process's share."""
    rank, processes, device = distributed.get_rank(), distributed.get_world_size(), _device()
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    work, schedule, validation = Workspace(job.folder), job.schedule, []
    if rank == 0 and work.index.held_out.any():
        validation = list(map(_Batches(job, held_out=True).__getitem__, range(VALIDATION_BATCHES)))
    network = job.kind(int(work.tying.max()) + 1).to(device)
    optimiser, done = network.optimiser(_precision(device)), 0
    if job.checkpoint.exists():
        saved = torch.load(job.checkpoint, device)
        network.load_state_dict(saved["network"])
        if done := saved["step"]:
            optimiser.load_state_dict(saved["optimiser"])

    steps, losses = range(done + 1, job.stop + 1), []
    # A GPU leaves the cores free to augment.
    workers = (os.process_cpu_count() or 1) // torch.cuda.device_count() if device.type == "cuda" else 0
    batches = DataLoader(
        _Batches(job, held_out=False),
        None,
        sampler=steps,
        num_workers=workers,
        multiprocessing_context=(workers and "fork") or None,
    )
    shown = tqdm(steps, "training", schedule.steps, initial=done, disable=rank > 0 or None)
    for step, batch in zip(shown, batches, strict=True):
        loss = _loss(network, batch, device)
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step(schedule.rate_at(step))
        losses.append(loss.item())
        if rank == 0 and (step % CHECKPOINT_STEPS == 0 or step == job.stop):
            with replacing(job.checkpoint) as partial:
                state = {"network": network.state_dict(), "optimiser": optimiser.state_dict(), "step": step}
                torch.save(state, partial)
            unseen = f", on the speech set aside {_validate(network, validation, device):.3f}" if validation else ""
            recent = np.mean(losses[-CHECKPOINT_STEPS:])
            log.info("step %d/%d in %d processes: loss %.3f%s", step, schedule.steps, processes, recent, unseen)


def _local_process(rank: int, processes: int, meeting: str, job: Job) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    distributed.init_process_group("gloo", init_method=meeting, rank=rank, world_size=processes)
    torch.set_num_threads(max(1, (os.process_cpu_count() or 1) // processes))
    _train_steps(job)
    distributed.destroy_process_group()


def train(job: Job) -> None:
    if job.checkpoint.exists() and torch.load(job.checkpoint, "cpu")["step"] >= job.stop:
        return
    if under_torchrun():
        _train_steps(job)
        return
    available = torch.cuda.device_count() or min(MOST_PROCESSES, os.process_cpu_count() or 1)
    processes = min(available, job.schedule.batch_frames // LEAST_PROCESS_FRAMES)
    # Otherwise glibc hands each step's large tensors back to the kernel, and faults them in again on the next.
    os.environ.update(MALLOC_MMAP_THRESHOLD_=str(1 << 30), MALLOC_TRIM_THRESHOLD_=str(1 << 31))
    with tempfile.TemporaryDirectory() as scratch:
        arguments = (processes, f"file://{scratch}/meeting", job)
        multiprocessing.spawn(_local_process, arguments, processes)  # type: ignore[attr-defined,no-untyped-call]
