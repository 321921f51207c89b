"""Writes a SmolLM2 folder from the Hugging Face Hub as an 8-bit GGUF file, with llama.cpp's `gguf` library.

llama.cpp's own converter needs PyTorch, a download of several gigabytes.

Usage: to_gguf.py FOLDER FILE
"""

import sys
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray

from gguf_parts import read_json, read_vocabulary, writing

QUANTISED = gguf.GGMLQuantizationType.Q8_0


def add_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    vocabulary = read_vocabulary(folder)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(list(vocabulary))
    writer.add_token_types(list(vocabulary.values()))
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def interleave(weights: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Transformers rotates the two halves of a head together, and llama.cpp its neighbouring rows."""
    return weights.reshape(heads, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)


def convert(folder: Path, file: Path) -> None:
    config = read_json(folder / "config.json")
    with writing(file, "llama", gguf.LlamaFileType.MOSTLY_Q8_0, config) as writer:
        writer.add_head_count_kv(config["num_key_value_heads"])
        writer.add_rope_freq_base(config["rope_theta"])
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
        add_vocabulary(writer, folder)

        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
        heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
        with gguf.utility.SafetensorsLocal(folder / "model.safetensors") as tensors:
            for source, tensor in tensors.items():
                name = names[source.removesuffix(".weight")] + ".weight"
                weights = gguf.dequantize(tensor.mmap_bytes(), gguf.GGMLQuantizationType[tensor.dtype]).reshape(
                    tensor.shape
                )
                if (layer := source.split(".")[-2]) in heads:
                    weights = interleave(weights, heads[layer])
                if weights.ndim == 1:
                    writer.add_tensor(name, weights)
                else:
                    writer.add_tensor(name, gguf.quantize(weights, QUANTISED), raw_dtype=QUANTISED)


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]))
