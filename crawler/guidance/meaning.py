"""Judging pages and links by meaning, with a small sentence model. Needs the `meaning` extra."""

import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from crawler.errors import UsageError
from crawler.guidance.matching import SNIPPET_LENGTH, Match, content_words
from crawler.web.links import Link
from crawler.web.page import Page, reader_lines

# A text costs milliseconds, so each page gets only this many.
PASSAGES_PER_PAGE = 16
ANCHORS_PER_PAGE = 400
PASSAGE_LENGTH = 400
MAX_CREDIT = 9.0
_UNRELATED = 0.2
_MAX_TOKENS = 128
_STEM_LENGTH = 5


def model_files(model: str) -> tuple[str, str]:
    """The paths of the network and its tokenizer. A model is a folder, or a name on the Hugging Face hub."""
    try:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
    except ImportError:
        install = f"{shlex.quote(sys.executable)} -m pip install huggingface-hub onnxruntime tokenizers"
        raise UsageError(f"hunting by meaning needs the `meaning` extra: {install}") from None

    def find(*names: str) -> str:
        for name in names:
            if Path(model, name).is_file():
                return str(Path(model, name).resolve())
        cause: Exception | None = None
        with suppress(ValueError):
            for name in names:
                if isinstance(cached := try_to_load_from_cache(model, name), str):
                    return cached
            for name in names:
                try:
                    return str(hf_hub_download(model, name))
                except Exception as error:  # The hub's client has no common base for its failures.
                    cause = error
        reason = str(cause).partition("\n")[0] if cause else "it is neither a folder nor a name on the hub"
        raise UsageError(f"cannot load {names[-1]} of the model {model}: {reason}")

    return find("onnx/model_quantized.onnx", "onnx/model.onnx"), find("tokenizer.json")


class _Encoder:
    def __init__(self, model: str) -> None:
        from onnxruntime import InferenceSession, SessionOptions
        from tokenizers import Tokenizer, Truncation

        network, vocabulary = model_files(model)
        options = SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._session = InferenceSession(network, options, providers=["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        tokenizer = Tokenizer.from_file(vocabulary)
        tokenizer.padding, tokenizer.truncation = None, Truncation(_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()

    def embed(self, text: str) -> NDArray[np.float32]:
        """One text at a time: a quantized model's answer would otherwise depend on the rest of the batch."""
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean: NDArray[np.float32] = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0].mean(0)
        return mean / np.linalg.norm(mean)


_encoder = cache(_Encoder)


class Meaning:
    def __init__(self, about: str, model: str, threshold: float) -> None:
        embed = _encoder(model).embed
        wanted = embed(about)
        self._threshold = threshold
        self._stems = {word[:_STEM_LENGTH] for word in content_words(about)}
        self._closeness = lru_cache(maxsize=20_000)(lambda text: float(embed(text) @ wanted))

    def match(self, page: Page) -> Match | None:
        """By the closest of its passages, each read under the page's title. Lists of links are not passages."""
        prose = [line[:PASSAGE_LENGTH] for line in reader_lines(page.root, without_lone_links=True)]
        passages = [
            line if len(line) > 80 else f"{line} {after}" for line, after in zip(prose, [*prose[1:], ""], strict=False)
        ]
        opening = [passage for passage in passages if len(passage) > 80][:2]
        chosen = dict.fromkeys([*opening, *sorted(passages, key=self._overlap, reverse=True)])
        scored = [(self._closeness(f"{page.title[:80]}: {text}"), text) for text in list(chosen)[:PASSAGES_PER_PAGE]]
        score, passage = max(scored, default=(0.0, ""))
        if score < self._threshold:
            return None
        return Match(round(score, 3), passage[:SNIPPET_LENGTH].strip() + "…" * (len(passage) > SNIPPET_LENGTH), [])

    def appraise(self, links: Sequence[Link]) -> dict[str, float]:
        """The credit for each link whose anchor is close in meaning."""
        worded = [link for link in links if len(link.anchor) > 3]
        worded.sort(key=lambda link: (self._overlap(link.anchor), " " in link.anchor), reverse=True)
        closeness = {link.url: self._closeness(link.anchor) for link in worded[:ANCHORS_PER_PAGE]}
        return {
            url: min(20 * (close - _UNRELATED), MAX_CREDIT) for url, close in closeness.items() if close > _UNRELATED
        }

    def _overlap(self, text: str) -> int:
        lowered = text.lower()
        return sum(stem in lowered for stem in self._stems)
