"""What each command of `myna-train` does. Each imports only its own libraries, and returns the exit status."""

import logging
import shutil
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from myna.base.errors import MynaError
from myna.model.folder import DESCRIPTION
from myna.model.loading import load_model
from myna_tools.corpus.layouts import Transcriber, Utterance, find_audio, read_corpus, words_of_text
from myna_tools.prepare.workspace import Workspace
from myna_tools.recipes.fit import Recipe

log = logging.getLogger(__name__)


def _absolute(paths: Iterable[Path]) -> list[str]:
    return [str(path.absolute()) for path in paths]


def _surroundings(arguments: Namespace) -> tuple[list[Path], list[Path]]:
    noises, rooms = (
        [file for each in paths for file in find_audio(each)] for paths in (arguments.noise, arguments.rooms)
    )
    return noises, rooms


def _recipe(arguments: Namespace, corpora: Iterable[Path], language: str) -> Recipe:
    noises, rooms = map(_absolute, _surroundings(arguments))
    return Recipe(
        _absolute(corpora),
        language,
        noises=noises,
        rooms=rooms,
        steps=arguments.steps,
        second_pass=arguments.second_pass,
        encoder_steps=arguments.encoder_steps,
    )


def _work(arguments: Namespace) -> Workspace:
    return Workspace(arguments.work or Path(f"{arguments.output.absolute()}.work"))


def _utterances(arguments: Namespace, transcribe: Transcriber = words_of_text) -> list[Utterance]:
    return [each for corpus in arguments.corpora for each in read_corpus(corpus, transcribe)]


def record(arguments: Namespace) -> int:
    from myna.audio.microphone import stream_microphone
    from myna.base.text import join_words
    from myna_tools.prepare import recording

    prompts = recording.prompts_for(arguments.grammar, arguments.speaker, arguments.repeats)
    if arguments.list:
        print(*map(join_words, prompts), sep="\n")
    elif arguments.output is None:
        raise MynaError("give a folder for the recordings with -o")
    else:
        recording.record(
            prompts, arguments.speaker, arguments.output, lambda: stream_microphone(arguments.mic, arguments.channel)
        )
    return 0


def import_(arguments: Namespace) -> int:
    from myna_tools.prepare.importing import import_corpus
    from myna_tools.recipes.fit import read_speech

    language, utterances = read_speech(
        Recipe(list(map(str, arguments.corpora)), arguments.language, lexicon=arguments.lexicon)
    )
    return int(import_corpus(utterances, language, arguments.output, arguments.test_share) > 0)


def fit(arguments: Namespace) -> int:
    from dataclasses import replace

    from myna_tools.hmm.flat_start import GmmSettings
    from myna_tools.recipes import fit

    given = {name: vars(arguments)[name] for name in vars(GmmSettings()) if vars(arguments)[name] is not None}
    if arguments.kind == "hybrid" and given:
        raise MynaError("the options for features and mixtures need --kind gmm or --kind mlp")
    if arguments.kind != "hybrid" and (
        arguments.steps or arguments.start_from or arguments.second_pass or arguments.encoder_steps
    ):
        raise MynaError("--steps, --start-from and the second pass need --kind hybrid")
    recipe = replace(
        _recipe(arguments, arguments.corpora, arguments.language),
        kind=arguments.kind,
        lexicon=arguments.lexicon and str(Path(arguments.lexicon).absolute()),
        closures=arguments.closures,
        start_from=arguments.start_from,
        gmm=GmmSettings(**given),
    )
    return int(fit.fit(recipe, _work(arguments), arguments.output) > 0)


def adapt(arguments: Namespace) -> int:
    from myna_tools.lang.language import language_of
    from myna_tools.recipes import adapt as adapting

    language = language_of(model := load_model(arguments.model))
    utterances, recipe = (
        _utterances(arguments, language.transcribe),
        _recipe(arguments, arguments.corpora, language.code),
    )
    return int(adapting.adapt(model, language, utterances, recipe, _work(arguments), arguments.output) > 0)


def evaluate(arguments: Namespace) -> int:
    from myna.grammar import Grammar
    from myna.recognition.judgement import DEFAULT_THRESHOLD
    from myna_tools.evaluate import evaluating

    model, utterances = load_model(arguments.model), _utterances(arguments)
    grammar = Grammar(arguments.grammar, model) if arguments.grammar else evaluating.free_grammar(utterances, model)
    threshold = DEFAULT_THRESHOLD if arguments.threshold is None else arguments.threshold
    outcomes = evaluating.recognise_all(utterances, grammar, threshold)
    print(evaluating.report(outcomes, model, arguments.json))
    if arguments.plot:
        evaluating.plot_confusions(outcomes, arguments.plot)
    return int(len(outcomes) < len(utterances))


def review(arguments: Namespace) -> int:
    from myna.grammar import Grammar
    from myna_tools.evaluate import reviewing, transcribing

    grammar = Grammar(arguments.grammar, arguments.model)
    clips = reviewing.read_clips(arguments.folder, arguments.name)
    texts = transcribing.transcribe(list(clips), arguments.whisper, grammar.automaton.language.usual_code)
    findings = [reviewing.examine(path, clips[path], text, grammar) for path, text in texts.items()]
    print(reviewing.report(findings, arguments.json))
    return int(len(texts) < len(clips))


def export(arguments: Namespace) -> int:
    from myna.model.scorer import Scorer
    from myna_tools.recipes.fit import export_run

    if Path(arguments.source).is_dir() and not Path(arguments.source, DESCRIPTION).exists():
        export_run(Workspace(Path(arguments.source)), arguments.output)
    else:
        shutil.copytree(load_model(arguments.source).folder, arguments.output, dirs_exist_ok=True)
    Scorer(load_model(arguments.output))
    megabytes = sum(path.stat().st_size for path in arguments.output.iterdir()) / 1e6
    log.info("%s loads and runs; copy its %.1f MB to the board and give it to --model", arguments.output, megabytes)
    return 0


def bigram(arguments: Namespace) -> int:
    from myna_tools.lang import bigram

    if arguments.output.suffix.lower() != ".arpa":
        raise MynaError("the file's name must end in .arpa, which is how the recogniser knows it")
    sentences = [each.words for each in _utterances(arguments) if each.words]
    if not sentences:
        raise MynaError("the transcripts have no words")
    grams = {"bigram": bigram.kneser_ney, "pairs": bigram.word_pairs, "loop": bigram.word_loop}[arguments.kind](
        sentences
    )
    arguments.output.write_text(bigram.to_arpa(grams), encoding="utf-8")
    log.info(
        "wrote %s; its perplexity on these transcripts is %.1f", arguments.output, bigram.perplexity(grams, sentences)
    )
    return 0


def borrow(arguments: Namespace) -> int:
    from myna_tools.recipes import borrow as borrowing

    borrowing.borrow(arguments.language, arguments.lexicon, arguments.output)
    return 0


def tones(arguments: Namespace) -> int:
    from myna_tools.tones.training import train_tones

    train_tones(
        _work(arguments), load_model(arguments.output), arguments.manifests, *_surroundings(arguments), arguments.rounds
    )
    return 0


def tone_hmms(arguments: Namespace) -> int:
    from myna.tones.classifier import ToneModel
    from myna_tools.tones.hmms import train_hmms

    train_hmms(
        ToneModel(arguments.model), arguments.manifests, arguments.features, arguments.mixtures, arguments.output
    )
    return 0


def adapt_tones(arguments: Namespace) -> int:
    from myna.tones.classifier import ToneModel
    from myna_tools.tones.hmms import adapt_hmms

    adapt_hmms(ToneModel(arguments.model), arguments.manifests, arguments.output)
    return 0
