export { nodeFetch } from "./node/fetch.js";
export { folderStore } from "./node/folder-store.js";
export { redisStore, type RedisStore } from "./node/redis-store.js";
export { isLoopback, serve, type Server, type ServeOptions } from "./node/serve.js";
