"""A GGUF writer apart from the engine's, for tiny models that a test can bend or break.

`python3 gguf_file.py FOLDER` writes seeds for fuzz_gguf.
"""
import math
import random
import struct
import sys
from dataclasses import dataclass
from pathlib import Path

U32, I32, F32, BOOL, STRING, ARRAY = 4, 5, 6, 7, 8, 9
CODES = {U32: "<I", I32: "<i", F32: "<f", BOOL: "<?"}
NORMAL, UNKNOWN, CONTROL, USER, BYTE = 1, 2, 3, 4, 6
PIECES = [("<unk>", UNKNOWN), ("<s>", CONTROL), ("</s>", CONTROL), ("<0xC3>", BYTE),
          ("<0xA9>", BYTE), ("▁", NORMAL), ("a", NORMAL), ("b", NORMAL), ("ab", NORMAL),
          ("▁b", NORMAL)]


@dataclass
class Tensor:
    shape: list
    data: bytes
    type: int = 0
    offset: int | None = None


def floats(shape, values):
    return Tensor(shape, struct.pack(f"<{math.prod(shape)}f", *values))


def encode(kind, value):
    if isinstance(value, list):
        return struct.pack("<IQ", kind, len(value)) + b"".join(encode(kind, v) for v in value)
    if kind == STRING:
        text = value.encode(errors="surrogateescape")
        return struct.pack("<Q", len(text)) + text
    return struct.pack(CODES[kind], value)


def padded(data):
    return data + bytes(-len(data) % 32)


class Tiny:
    """One layer of random weights. Change `keys` and `tensors`, then write it."""

    def __init__(self, pieces=PIECES, experts=2, width=8, ffn=4):
        self.width = width
        counts = {"block_count": 1, "embedding_length": width, "feed_forward_length": ffn,
                  "context_length": 64, "attention.head_count": 2, "attention.head_count_kv": 1,
                  "expert_count": experts, "expert_used_count": min(experts, 2)}
        self.keys = {
            "general.architecture": (STRING, "llama"),
            **{f"llama.{name}": (U32, value) for name, value in counts.items()},
            "llama.attention.layer_norm_rms_epsilon": (F32, 1e-5),
            "tokenizer.ggml.model": (STRING, "llama"),
            "tokenizer.ggml.tokens": (STRING, [name for name, _ in pieces]),
            "tokenizer.ggml.scores": (F32, [-float(i) for i in range(len(pieces))]),
            "tokenizer.ggml.token_type": (I32, [kind for _, kind in pieces])}
        stem, depth = ("_exps", [experts]) if experts else ("", [])
        shapes = {"token_embd": [width, len(pieces)], "output_norm": [width],
                  "output": [width, len(pieces)], "blk.0.attn_norm": [width],
                  "blk.0.attn_q": [width, width], "blk.0.attn_k": [width, width // 2],
                  "blk.0.attn_v": [width, width // 2], "blk.0.attn_output": [width, width],
                  "blk.0.ffn_norm": [width], f"blk.0.ffn_gate{stem}": [width, ffn, *depth],
                  f"blk.0.ffn_up{stem}": [width, ffn, *depth],
                  f"blk.0.ffn_down{stem}": [ffn, width, *depth],
                  **({"blk.0.ffn_gate_inp": [width, experts]} if experts else {})}
        rng = random.Random(1)
        self.tensors = {
            f"{name}.weight": floats(shape, [rng.uniform(-1, 1) for _ in range(math.prod(shape))])
            for name, shape in shapes.items()}

    def header(self):
        out = b"GGUF" + struct.pack("<IQQ", 3, len(self.tensors), len(self.keys))
        for name, (kind, value) in self.keys.items():
            out += encode(STRING, name) + encode(U32, ARRAY if isinstance(value, list) else kind)
            out += encode(kind, value)
        offset = 0
        for name, tensor in self.tensors.items():
            out += encode(STRING, name) + struct.pack(
                f"<I{len(tensor.shape)}QIQ", len(tensor.shape), *tensor.shape, tensor.type,
                offset if tensor.offset is None else tensor.offset)
            offset += len(padded(tensor.data))
        return padded(out)

    def __bytes__(self):
        return self.header() + b"".join(padded(tensor.data) for tensor in self.tensors.values())

    def write(self, folder, name="tiny.gguf"):
        path = Path(folder, name)
        path.write_bytes(bytes(self))
        return path


def reciter(pieces, following):
    """A model whose next token after token t is following[t], or token 0."""
    model = Tiny(pieces, width=4 * math.ceil(len(pieces) / 4))
    tokens, columns = range(len(pieces)), range(model.width)
    for name, values in {
            "token_embd": [c == t for t in tokens for c in columns],
            "output": [following.get(c) == t for t in tokens for c in columns],
            "output_norm": [1 for _ in columns], "blk.0.attn_norm": [0 for _ in columns],
            "blk.0.ffn_norm": [0 for _ in columns]}.items():
        model.tensors[f"{name}.weight"] = floats(model.tensors[f"{name}.weight"].shape, values)
    return model


def seeds():
    quantised = Tiny(width=32, ffn=32)
    rng = random.Random(2)
    kinds = [(1, 64), (2, 18), (6, 22), (7, 24), (8, 34)]
    for i, tensor in enumerate(quantised.tensors.values()):
        tensor.type, group_bytes = kinds[i % len(kinds)]
        tensor.data = bytes(rng.choices(range(48), k=math.prod(tensor.shape) // 32 * group_bytes))
    return {"experts.gguf": Tiny(), "dense.gguf": Tiny(experts=0), "quantised.gguf": quantised,
            "user.gguf": Tiny([*PIECES, ("a b", USER), ("ba", USER)])}


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(exist_ok=True)
    for file_name, seed in seeds().items():
        seed.write(sys.argv[1], file_name)
