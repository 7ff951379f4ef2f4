"""The llama.cpp process: one JSON request a line in, one JSON reply a line out.

It is run by path, with a GGUF file, a context size and a thread count (0 for llama.cpp's own choice).
"""

import ctypes
import json
import os
import sys
from collections import OrderedDict
from collections.abc import Generator
from contextlib import closing
from functools import partial
from itertools import islice, takewhile
from typing import Any

import numpy as np

KEPT_PREFIXES = 3
CANDIDATE_BATCHES = (32, 1024)
FREE_TEMPERATURE = 0.6
"""Greedy decoding makes thinking models loop; under a grammar it is used, since replies are short."""


class Runner:
    def __init__(self, path: str, context: int, threads: int) -> None:
        import llama_cpp
        from llama_cpp.llama_chat_format import Jinja2ChatFormatter

        self.api: Any = llama_cpp
        counts: dict[str, Any] = {"n_threads": threads, "n_threads_batch": threads} if threads else {}
        described = llama_cpp.Llama(path, vocab_only=True, verbose=False).metadata
        trained = int(described.get(f"{described.get('general.architecture')}.context_length", context))
        self.llama = self.api.Llama(path, n_ctx=min(context, trained), n_gpu_layers=-1, verbose=False, **counts)
        if "tokenizer.chat_template" not in described:
            raise ValueError("it has no chat template; use an instruction-tuned model")
        eos, bos = (self._spell(token) for token in (self.llama.token_eos(), self.llama.token_bos()))
        self.format = Jinja2ChatFormatter(described["tokenizer.chat_template"], eos_token=eos, bos_token=bos)
        self.vocabulary = llama_cpp.llama_model_get_vocab(self.llama.model)
        self.prefixes: OrderedDict[tuple[int, ...], Any] = OrderedDict()

    def reply(
        self, messages: list[dict[str, str]], grammar: str | None, max_tokens: int, seed: int | None
    ) -> dict[str, Any]:
        tokens = self._tokens(messages, think=grammar is None)
        if len(tokens) >= self.llama.n_ctx():
            raise ValueError(
                f"the prompt has {len(tokens)} tokens, and its context holds {self.llama.n_ctx()} (VERUS_LOCAL_CONTEXT)"
            )
        blank = self._tokens([*messages[:-1], {"role": "user", "content": "\N{SECTION SIGN}"}], think=False)
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(tokens[:-1], blank, strict=False))
        reused = self._resume(tuple(token for token, _ in shared))
        room = min(max_tokens, self.llama.n_ctx() - len(tokens))
        if grammar:
            self.llama.eval(tokens[self.llama.n_tokens :])
            stream = self._under(grammar)
        else:
            self.llama.set_seed(self.api.LLAMA_DEFAULT_SEED if seed is None else seed)
            stream = self.llama.generate(tokens, temp=FREE_TEMPERATURE)
        with closing(stream):
            ended = partial(self.api.llama_vocab_is_eog, self.vocabulary)
            written = list(takewhile(lambda token: not ended(token), islice(stream, room)))
        return {
            "text": self.llama.detokenize(written, special=True).decode(errors="replace"),
            "cut_off": len(written) == room,
            "tokens_in": len(tokens) - reused,
            "tokens_out": len(written),
        }

    def _under(self, grammar: str) -> Generator[int, None, None]:
        """The likeliest token that the grammar admits, again and again.

        Holding the whole vocabulary against a grammar can cost more than the model does, so the likeliest go first.
        """
        sampler = self.api.llama_sampler_init_grammar(self.vocabulary, grammar.encode(), b"root")
        if not sampler:
            raise ValueError("llama.cpp refused the grammar")
        try:
            while True:
                logits = np.ctypeslib.as_array(
                    self.api.llama_get_logits_ith(self.llama.ctx, -1), [self.llama.n_vocab()]
                )
                batches = np.split(np.argsort(-logits), CANDIDATE_BATCHES)
                token = next(token for batch in batches for token in self._admitted(sampler, batch))
                yield token
                self.api.llama_sampler_accept(sampler, token)
                self.llama.eval([token])
        finally:
            self.api.llama_sampler_free(sampler)

    def _admitted(self, sampler: Any, tokens: Any) -> list[int]:
        data = np.zeros(len(tokens), [("id", np.int32), ("logit", np.float32), ("p", np.float32)])
        data["id"] = tokens
        entries = data.ctypes.data_as(self.api.llama_token_data_p)
        self.api.llama_sampler_apply(
            sampler, ctypes.byref(self.api.llama_token_data_array(entries, len(data), -1, False))
        )
        return [int(token) for token in data["id"][np.isfinite(data["logit"])]]

    def _tokens(self, messages: list[dict[str, str]], *, think: bool) -> list[int]:
        # A person's text must not pass for the template's own markers.
        safe: Any = [message | {"content": message["content"].replace("<|", "< |")} for message in messages]
        prompt = self.format(messages=safe, enable_thinking=think).prompt
        return list(self.llama.tokenize(prompt.encode(errors="replace"), add_bos=False, special=True))

    def _resume(self, prefix: tuple[int, ...]) -> int:
        """Put the model just after the prefix, and say how many tokens that saved.

        We keep the state ourselves: recurrent layers cannot be wound back, and `save_state` also copies the logits.
        """
        llama, context = self.llama, self.llama.ctx
        llama.reset()
        self.api.llama_memory_clear(self.api.llama_get_memory(context), True)
        state = self.prefixes.get(prefix)
        if state is not None and self.api.llama_state_seq_set_data(context, state, len(state), 0):
            self.prefixes.move_to_end(prefix)
            llama.input_ids[: len(prefix)] = prefix
            llama.n_tokens = len(prefix)
            return len(prefix)
        llama.eval(prefix)
        state = (ctypes.c_uint8 * self.api.llama_state_seq_get_size(context, 0))()
        self.api.llama_state_seq_get_data(context, state, len(state), 0)
        self.prefixes[prefix] = state
        if len(self.prefixes) > KEPT_PREFIXES:
            self.prefixes.popitem(last=False)
        return 0

    def _spell(self, token: int) -> str:
        return str(self.llama.detokenize([token], special=True).decode()) if token >= 0 else ""


def main() -> None:
    # Whatever native code prints must not reach the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    runner = None
    for line in sys.stdin:
        try:
            runner = runner or Runner(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
            reply = runner.reply(**json.loads(line))
        except Exception as error:
            reply = {"error": f"{str(error).rstrip('.') or type(error).__name__}."}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main()
