export { fileStore, type FileStore, type FileStoreOptions } from "./stores/file.js";
