from dataclasses import dataclass


@dataclass(frozen=True)
class Embedding:
    """The model behind search by meaning. After changing it, run `everwhen reembed`."""

    # Off leaves text search only; vectors are filled in once it is on again.
    enabled: bool = True
    # A Hugging Face repository or a folder holding `tokenizer.json` and `file`; with `url`, the endpoint's model.
    model: str = "Xenova/all-MiniLM-L6-v2"
    # The ONNX file inside `model`.
    file: str = "onnx/model_quantized.onnx"
    # How the model turns tokens into one vector: "mean" or "cls".
    pooling: str = "mean"
    # Tokens of each passage that the model reads.
    max_tokens: int = 256
    # Put before each query, for models that need it, such as "query: ".
    query_prefix: str = ""
    # Put before each passage, such as "passage: ".
    passage_prefix: str = ""
    # An OpenAI-compatible base address, such as http://localhost:11434/v1, in place of a local model.
    url: str = ""
    # The key for `url`.
    api_key: str = ""
    # A cross-encoder that reorders the best hits: a Hugging Face repository or a folder. Empty for none.
    reranker: str = ""
    # The ONNX file inside `reranker`.
    reranker_file: str = "onnx/model_quantized.onnx"
