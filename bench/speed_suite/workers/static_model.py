"""`FOLDER`: writes a model for semble with random weights, which takes the time of a real one of that size."""

import sys

import numpy as np
from huggingface_hub import hf_hub_download
from model2vec import StaticModel
from tokenizers import Tokenizer

from ..bench import EMBEDDING_MODEL

DIMENSIONS = 256


def main() -> None:
    vocabulary = Tokenizer.from_file(hf_hub_download(EMBEDDING_MODEL, "tokenizer.json"))
    vocabulary.no_padding()
    rows = np.random.default_rng(0).random((vocabulary.get_vocab_size(), DIMENSIONS), dtype=np.float32) - 0.5
    StaticModel(rows, vocabulary, normalize=True).save_pretrained(sys.argv[1])


if __name__ == "__main__":
    main()
