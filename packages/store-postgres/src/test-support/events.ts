export const said = (text) => ({
  v: 1,
  at: 1,
  type: "user",
  id: text,
  message: { role: "user", parts: [{ type: "text", text }] },
});

export async function fill(store, ref, texts) {
  const { length } = await store.read(ref);
  for (const [index, text] of texts.entries()) await store.append(ref, length + index, said(text));
}
