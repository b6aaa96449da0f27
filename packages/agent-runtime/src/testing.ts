export { storeContract, type StoreTest } from "./stores/contract.js";
