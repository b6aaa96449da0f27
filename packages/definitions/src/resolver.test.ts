import fc from "fast-check";
import { expect, it } from "vitest";
import { DefinitionResolver } from "./index.js";

const TIERS = ["bundled", "builtin", "workspace", "workflow", "plugin", "dynamic", "policy"];
const define = (sourceTier, rest = {}) => ({
  slug: "s",
  tenantId: "a",
  sourceTier,
  frontmatter: {},
  bodyRef: "",
  ...rest,
});
const a = { tenantId: "a" };

it("lets the higher of any two tiers win, in whatever order they come", () => {
  fc.assert(
    fc.property(fc.shuffledSubarray(TIERS, { minLength: 1 }), (tiers) => {
      const winners = new DefinitionResolver(tiers.map((tier) => define(tier))).resolve(a);
      expect(winners).toEqual([define(TIERS.findLast((tier) => tiers.includes(tier)))]);
    }),
  );
});

it("takes another order", () => {
  const tierOrder = TIERS.toReversed();
  const resolver = new DefinitionResolver([define("policy"), define("bundled")], { tierOrder });
  expect(resolver.resolveOne("s", a).sourceTier).toBe("bundled");
});

it.each([
  [{ enabled: false }, "pro", "disabled"],
  [{ availabilityPlans: ["pro"] }, "free", "off_plan"],
  [{ availabilityPlans: ["pro"] }, undefined, "off_plan"],
])("hides the slug under %j on plan %s", (rest, plan, status) => {
  const resolver = new DefinitionResolver([define("bundled"), define("policy", rest)]);
  expect(resolver.resolve({ ...a, plan })).toEqual([]);
  expect(resolver.explain("s", { ...a, plan })).toMatchObject({
    winner: undefined,
    candidates: [{ status }, { status: "shadowed", reason: expect.stringContaining("hides") }],
  });
});

it("picks the first that shows within a tier", () => {
  const [pro, any] = [["pro"], []].map((availabilityPlans) =>
    define("plugin", { availabilityPlans }),
  );
  const resolver = new DefinitionResolver([pro, any]);
  expect(resolver.resolveOne("s", a)).toBe(any);
  const { winner, candidates } = resolver.explain("s", { ...a, plan: "pro" });
  expect(winner).toBe(pro);
  expect(candidates.map(({ status }) => status)).toEqual(["active", "shadowed"]);
});

it("answers as if other tenants did not exist", () => {
  const name = fc.constantFrom("a", "A", "a:b", "b", "__proto__");
  const definition = fc.record({
    slug: name,
    tenantId: name,
    sourceTier: fc.constantFrom(...TIERS),
    enabled: fc.boolean(),
  });
  fc.assert(
    fc.property(fc.array(definition, { size: "medium" }), name, name, (all, tenantId, slug) => {
      const ask = (definitions) => {
        const resolver = new DefinitionResolver(definitions);
        return [resolver.resolve({ tenantId }), resolver.explain(slug, { tenantId })];
      };
      expect(ask(all)).toEqual(ask(all.filter((each) => each.tenantId === tenantId)));
    }),
  );
});

it("refuses a missing tenant and a malformed definition", () => {
  for (const tenantId of ["", " ", undefined]) {
    expect(() => new DefinitionResolver([]).resolve({ tenantId })).toThrow(/tenantId/);
  }
  expect(() => new DefinitionResolver([define("nope")])).toThrow(/definitions\[0\]\.sourceTier/);
  expect(() => new DefinitionResolver([define("policy", { enabled: 0 })])).toThrow(/enabled/);
});
