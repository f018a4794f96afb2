"""Ways in which a language model writes when it hides nothing, in the form of a text scheme."""

from dataclasses import dataclass, field, replace

import numpy as np

from keras_steg.stego.word_choice import Bits, TextScheme, likeliest

_CONSIDERED = 1000


@dataclass
class Sampler(TextScheme):
    """`penalty` divides the probability of a token that the text already has."""

    temperature: float = 1.0
    top_k: int = _CONSIDERED
    top_p: float = 1.0
    penalty: float = 1.0
    written: list[int] = field(default_factory=list)

    def for_sentence(self) -> "Sampler":
        return replace(self, written=[])

    def embed(self, weights: np.ndarray, bits: Bits, rng: np.random.Generator) -> int:
        weights[self.written] = weights[self.written] / self.penalty
        tokens = likeliest(weights, self.top_k)
        odds = (weights[tokens] / weights[tokens[0]]) ** (1 / self.temperature)
        odds[odds.cumsum() - odds >= self.top_p * odds.sum()] = 0
        self.written.append(int(rng.choice(tokens, p=odds / odds.sum())))
        return self.written[-1]

    def extract(self, weights: np.ndarray, word: int) -> str:
        return ""


SAMPLERS = {
    "greedy": Sampler(top_k=1),
    "greedy_penalised": Sampler(top_k=1, penalty=5),
    "t0.4": Sampler(0.4),
    "t0.7": Sampler(0.7, top_k=50),
    "t0.7_penalised": Sampler(0.7, top_k=40, top_p=0.9, penalty=4),
    "top5": Sampler(top_k=5),
    "top10": Sampler(top_k=10),
    "top40": Sampler(top_k=40),
    "nucleus": Sampler(top_p=0.9),
    "t1.2": Sampler(1.2, top_k=50),
}
