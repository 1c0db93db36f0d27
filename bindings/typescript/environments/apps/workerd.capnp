using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
  services = [
    (name = "disk", disk = (path = "durable", writable = true)),
    (name = "main", worker = (
      compatibilityDate = "2026-01-01",
      modules = [
        (name = "worker.js", esModule = embed "workerd/worker.js"),
        (name = "gatewright.wasm", wasm = embed "workerd/gatewright.wasm"),
      ],
      durableObjectNamespaces = [(className = "Approvals", uniqueKey = "approvals", enableSql = true)],
      durableObjectStorage = (localDisk = "disk"),
      bindings = [(name = "APPROVALS", durableObjectNamespace = "Approvals")],
    )),
  ],
);
