"""As much of the `transformers` package as lesson 15 uses, with a model of a few hundred weights and no download."""

from types import SimpleNamespace

import torch

WORDS = 64


class AutoTokenizer:
    @classmethod
    def from_pretrained(cls, name):
        return cls()

    def __call__(self, texts):
        return {"input_ids": [[sum(word.encode()) % WORDS for word in text.split()] for text in texts]}

    def batch_decode(self, rows):
        return [" ".join("7" if token < 8 else "word" for token in row) for row in rows.tolist()]


class AutoModelForCausalLM(torch.nn.Sequential):
    @classmethod
    def from_pretrained(cls, name):
        return cls(torch.nn.Embedding(WORDS, 4), torch.nn.Linear(4, WORDS))

    def forward(self, tokens):
        return SimpleNamespace(logits=super().forward(tokens))
