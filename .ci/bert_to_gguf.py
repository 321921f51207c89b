"""Writes a BERT embedding model from the Hugging Face Hub as a GGUF file, with llama.cpp's `gguf` library.

Usage: bert_to_gguf.py FOLDER FILE
"""

import sys
from pathlib import Path

import gguf
import numpy as np

from gguf_parts import read_json, read_vocabulary, writing


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    """WordPiece marks the pieces that continue a word, and llama.cpp those that begin one."""
    vocabulary = read_vocabulary(folder)
    writer.add_tokenizer_model("bert")
    writer.add_token_list(
        [
            one if kind == gguf.TokenType.CONTROL else one[2:] if one[:2] == "##" else f"▁{one}"
            for one, kind in vocabulary.items()
        ]
    )
    writer.add_token_types(list(vocabulary.values()))
    writer.add_token_type_count(2)
    gguf.SpecialVocab(folder).add_to_gguf(writer)


def convert(folder: Path, file: Path) -> None:
    config = read_json(folder / "config.json")
    with writing(file, "bert", gguf.LlamaFileType.ALL_F32, config) as writer:
        writer.add_layer_norm_eps(config["layer_norm_eps"])
        writer.add_causal_attention(False)
        writer.add_pooling_type(gguf.PoolingType.MEAN)
        add_vocabulary(writer, folder)

        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
        with gguf.utility.SafetensorsLocal(folder / "model.safetensors") as tensors:
            for source, tensor in tensors.items():
                if not source.startswith(("pooler.", "embeddings.position_ids")):
                    name = names.get_name(source, try_suffixes=(".weight", ".bias"))
                    writer.add_tensor(name, tensor.mmap_bytes().view(np.float32).reshape(tensor.shape))


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
