"""The helper process that runs a model: llama.cpp's server, on loopback, behind a key."""

import os
import threading

from duet.llm.builtin import child


def run(orders: child.News) -> None:
    # By default its threads spin while they wait for each other, which on a busy machine
    # makes it many times slower. On an idle one, this costs nothing.
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = orders["path"]
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], 0, [orders["key"]]
    params.ui = False
    params.verbosity = 1  # Errors only.
    params.n_parallel = orders["slots"]
    params.n_ctx, params.kv_unified = orders["cache_size"], bool(orders["side_context"])
    params.cache_ram_mib, params.cache_idle_slots = 0, False
    params.slot_save_path = orders["caches"]
    params.warmup = False
    params.chat_template = orders["chat_template"]
    params.embedding = orders["embedding"]
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = orders["threads"]

    devices = xllamacpp.get_device_info() if orders["gpu"] else []
    gpus = [device["description"] for device in devices if "GPU" in device["type"].name]
    child.report(gpu=gpus[0] if gpus else "")
    params.fit_params = bool(gpus)
    if not gpus:
        params.n_gpu_layers = 0
        params.n_batch = params.n_ubatch = orders["batch"]
        if not orders["flash_attention"]:
            params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
        if orders["small_keys"]:
            params.cache_type_k = xllamacpp.ggml_type.GGML_TYPE_Q8_0
        if not orders["mapped"]:
            params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE

    server = xllamacpp.Server(params)
    child.report(address=server.listening_address)
    threading.Event().wait()


if __name__ == "__main__":
    child.serve(run)
