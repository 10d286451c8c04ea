"""Writes down free speech with Whisper. It runs on this machine, and only its weights are downloaded."""

import logging
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from tqdm import tqdm

from myna.audio.files import read_at_most
from myna.base.arrays import Int16s
from myna.base.documents import read_text
from myna.base.errors import MynaError
from myna.base.saving import save_text
from myna.features.frontend import SAMPLE_RATE_HZ

log = logging.getLogger(__name__)

LONGEST_SECONDS = 30  # Whisper's window
MOST_TOKENS = 100  # ends the loops that it falls into on noise


def _load(name: str, language: str) -> Callable[[Int16s], str]:
    import transformers

    transformers.logging.set_verbosity_error()
    logging.getLogger("httpx2").setLevel(logging.WARNING)  # it logs each request to Hugging Face
    try:
        processor = transformers.WhisperProcessor.from_pretrained(name)
        model = transformers.WhisperForConditionalGeneration.from_pretrained(name, use_safetensors=True).float()
    except (OSError, ValueError) as error:
        raise MynaError(f"cannot load the Whisper model '{name}': {str(error).splitlines()[0]}") from error
    # For a language that it does not list, it goes by the sound.
    is_listed = f"<|{language}|>" in getattr(model.generation_config, "lang_to_id", {})
    options = {"language": language, "task": "transcribe"} if is_listed else {}

    def write_down(samples: Int16s) -> str:
        features = processor(samples / 32768, sampling_rate=SAMPLE_RATE_HZ, return_tensors="pt").input_features
        tokens = model.generate(features, max_new_tokens=MOST_TOKENS, **options)
        return processor.batch_decode(tokens, skip_special_tokens=True)[0]

    return write_down


def transcribe(paths: Sequence[Path], whisper: str, language: str) -> dict[Path, str]:
    """Each transcript is kept beside its clip, for the next run and for a person to correct. Bad files are left out."""
    loaded, texts = cache(_load), {}
    for path in tqdm(paths, "transcribing", disable=None):
        kept = path.with_suffix(f".{re.sub(r'[^\w-]', '-', Path(whisper).name)}.txt")
        try:
            given = read_text(kept) if kept.exists() else read_at_most(path, LONGEST_SECONDS)
        except MynaError as error:
            log.error("%s: %s", kept if kept.exists() else path, error)
            continue
        texts[path] = " ".join((given if isinstance(given, str) else loaded(whisper, language)(given)).split())
        if not isinstance(given, str):
            with suppress(OSError):  # a folder that is only readable costs time, and nothing else
                save_text(kept, f"{texts[path]}\n")
    return texts
