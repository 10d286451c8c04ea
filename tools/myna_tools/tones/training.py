"""Trains the tone classifier and adds it to a Mandarin model's folder."""

import logging
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import trange

from myna.base.arrays import Int8s
from myna.base.errors import MynaError
from myna.mandarin.dictionary import READINGS, TONE_FORMAT
from myna.model.acoustic_model import Model
from myna.model.folder import NETWORK, load_arrays
from myna.model.lexicon import write_lexicon
from myna.tones import classifier
from myna.tones.features import FEATURE_SCALE
from myna_tools.export.tflite_writer import GraphWriter, Quantisation
from myna_tools.lang.pinyin import CHART_ONLY, RARE, common_syllables, readings
from myna_tools.prepare.workspace import Workspace, claim, save_arrays
from myna_tools.tones.corpus import measure_corpus, read_recordings, write_description
from myna_tools.tones.examples import Mask, ToneExamples

log = logging.getLogger(__name__)

CORPUS = "tone-corpus.npz"
WIDTHS = (384, 256, 128)
ROUND_SYLLABLES = 50_000
BATCH_SYLLABLES = 512
LEARNING_RATE = 0.005
DROPOUT = 0.2
LOGIT_RANGE = 16
LEAST_AGREEMENT = 0.97  # of the int8 network's answers with the float one's
PROMPTS_REFUSED = 0.0007  # of the distorted training speech: few, for learners have accents
SYLLABLES_UNCLEAR = 0.002


def _inputs(features: Int8s) -> Tensor:
    return torch.from_numpy(features).float() * FEATURE_SCALE


def _loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Where sandhi or the dictionary leaves a choice, any of its tones counts."""
    return (logits.logsumexp(dim=1) - logits.masked_fill(~allowed, -1e4).logsumexp(dim=1)).mean()


def fit_classifier(examples: ToneExamples, rounds: int) -> nn.Sequential:
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    sizes, network = [examples.draw(100, random)[0].shape[1], *WIDTHS], nn.Sequential()
    for inward, outward in zip(sizes, WIDTHS, strict=False):
        network.extend([nn.Linear(inward, outward), nn.ReLU()])
    network.extend([nn.Dropout(DROPOUT), nn.Linear(WIDTHS[-1], classifier.TONES)])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    for done in trange(rounds, desc="tones", disable=None):
        features, allowed = examples.draw(ROUND_SYLLABLES, random)
        inputs, targets = _inputs(features), torch.from_numpy(allowed)
        batches = torch.split(torch.randperm(len(inputs)), BATCH_SYLLABLES)
        for at, batch in enumerate(batches):
            progress = done + at / len(batches)
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(progress + 0.01, 1 - progress / rounds)
            optimiser.zero_grad()
            _loss(network(inputs[batch]), targets[batch]).backward()  # type: ignore[no-untyped-call]
            optimiser.step()
    return network.eval()


@torch.no_grad()
def _calibrate(network: nn.Sequential, features: Int8s, allowed: Mask) -> None:
    """Scales the last layer by the temperature that suits unseen speakers best."""
    logits = network(_inputs(features))
    temperature = min(np.geomspace(0.5, 3, 40), key=lambda each: _loss(logits / each, torch.from_numpy(allowed)).item())
    for parameter in network[-1].parameters():
        parameter.div_(temperature)
        parameter.sub_(parameter.mean(dim=0))  # centres the logits in the int8 range
    right = allowed[np.arange(len(allowed)), logits.argmax(dim=1).numpy()].mean()
    log.info("tones of held-out speakers: %.1f%% right, temperature %.2f", 100 * right, temperature)


@torch.no_grad()
def quantise_classifier(network: nn.Sequential, features: Int8s) -> bytes:
    writer, sample = GraphWriter(), _inputs(features)
    signal = writer.input(1, features.shape[1], Quantisation(FEATURE_SCALE, 0))
    for layer in (each for each in network if isinstance(each, nn.Linear)):
        hidden, sample = layer is not network[-1], layer(sample).relu()
        top = float(np.quantile(sample.numpy(), 0.99999))
        quantisation = Quantisation.covering(0, top) if hidden else Quantisation.covering(-LOGIT_RANGE, LOGIT_RANGE)
        signal = writer.dense(signal, layer.weight.numpy(), layer.bias.numpy(), quantisation, relu=hidden)
    flatbuffer = writer.finish([signal])
    answers = classifier.ToneNetwork(flatbuffer).probabilities(features).argmax(axis=1)
    agreement = np.mean(answers == network(_inputs(features)).argmax(dim=1).numpy())
    log.info("the int8 classifier agrees with the float one on %.1f%% of syllables", 100 * agreement)
    if agreement < LEAST_AGREEMENT:
        raise MynaError("the int8 tone classifier strays too far from the float one")
    return flatbuffer


def write_tones(folder: Path, flatbuffer: bytes, corpus: dict[str, Any]) -> None:
    (folder / classifier.NETWORK).write_bytes(flatbuffer)
    write_lexicon(folder / READINGS, readings())
    firsts = np.diff(corpus["utterances"], prepend=-1) > 0
    neutral_shares = zip(corpus["spellings"].tolist(), corpus["neutral_shares"].tolist(), strict=True)
    described = {
        "format": TONE_FORMAT,
        "crc32": zlib.crc32(flatbuffer),
        "worst_prompt_fit": round(
            float(np.quantile(corpus["whole_fits"][firsts & corpus["distorted"]], PROMPTS_REFUSED)), 2
        ),
        "worst_syllable_fit": round(float(np.quantile(corpus["fits"][corpus["distorted"]], SYLLABLES_UNCLEAR)), 2),
        "neutral_shares": {each: share for each, share in neutral_shares if share},
        "common_syllables": " ".join(common_syllables()),
        "rare_syllables": " ".join(sorted({*CHART_ONLY.split(), *RARE.split()} - {*common_syllables()})),
    }
    write_description(folder, described)


def train_tones(
    work: Workspace, model: Model, manifests: Sequence[Path], noises: Sequence[Path], rooms: Sequence[Path], rounds: int
) -> None:
    recordings = [each for manifest in manifests for each in read_recordings(manifest) if all(each.tones)]
    if len({each.speaker for each in recordings}) < 2:
        raise MynaError("training needs pinyin with tones, or characters, from at least two speakers")
    corpus_file = work.folder / CORPUS
    claim(corpus_file, [zlib.crc32((model.folder / NETWORK).read_bytes()), noises, rooms, list(map(repr, recordings))])
    if not corpus_file.exists():
        save_arrays(corpus_file, **measure_corpus(recordings, model, noises, rooms))
    corpus = load_arrays(corpus_file)
    examples, random = ToneExamples(corpus, held_out=False), np.random.default_rng(1)
    network = fit_classifier(examples, rounds)
    _calibrate(network, *ToneExamples(corpus, held_out=True).draw(ROUND_SYLLABLES, random, varied=False))
    write_tones(model.folder, quantise_classifier(network, examples.draw(10_000, random)[0]), corpus)
    log.info("wrote the tone classifier into %s", model.folder)
