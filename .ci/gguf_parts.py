"""What the two converters to GGUF share."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gguf


def read_json(file: Path) -> dict[str, Any]:
    return json.loads(file.read_text(encoding="utf-8"))


def read_vocabulary(folder: Path) -> dict[str, gguf.TokenType]:
    """Each token with its type, in the order of their ids."""
    tokenizer = read_json(folder / "tokenizer.json")
    ids = tokenizer["model"]["vocab"]
    control = {token["content"] for token in tokenizer["added_tokens"]}
    return {
        token: gguf.TokenType.CONTROL if token in control else gguf.TokenType.NORMAL
        for token in sorted(ids, key=ids.get)
    }


@contextmanager
def writing(
    file: Path, architecture: str, file_type: gguf.LlamaFileType, config: dict[str, Any]
) -> Iterator[gguf.GGUFWriter]:
    """A writer that has the model's sizes. The file is written when the block ends without an error."""
    writer = gguf.GGUFWriter(file, architecture)
    writer.add_file_type(file_type)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    yield writer
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
