"""Keeps a Piper voice loaded in a process of its own, since one takes more memory than the whole daemon.

`piper_process.py VOICE.onnx` reads a JSON text a line, and answers each with a line that holds the length of a WAV
file, and then that file. It ends when its standard input closes, or with a last line on standard error that says why.
"""

import io
import json
import sys
import wave
from pathlib import Path

THREADS = 2  # naming a number also keeps it from pinning threads to cores, which the service may not do


def main(path: str) -> None:
    try:
        import onnxruntime
        from piper_tts import PhonemeType, PiperConfig, PiperVoice
    except ImportError:
        sys.exit('a Piper voice needs its extra: install Myna with pip install ".[piper]"')
    config = PiperConfig.from_dict(json.loads(Path(f"{path}.json").read_bytes()))
    if config.phoneme_type not in (PhonemeType.ESPEAK, PhonemeType.TEXT):
        sys.exit("choose a voice whose phoneme_type is espeak, since others may download a further model")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    voice = PiperVoice(onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"]), config)
    for line in sys.stdin:
        with wave.open(content := io.BytesIO(), "wb") as file:
            file.setparams((1, 2, config.sample_rate, 0, "NONE", ""))
            for chunk in voice.synthesize(json.loads(line)):
                file.writeframes(chunk.audio_int16_bytes)
        sys.stdout.buffer.write(b"%d\n%b" % (content.tell(), content.getvalue()))
        sys.stdout.flush()


if __name__ == "__main__":
    main(sys.argv[1])
