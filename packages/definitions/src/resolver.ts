import * as z from "zod";
import { DefinitionError } from "./errors.js";
import type { Definition, SourceTier } from "./types.js";

const TIER_ORDER: readonly SourceTier[] = [
  "bundled",
  "builtin",
  "workspace",
  "workflow",
  "plugin",
  "dynamic",
  "policy",
];

export interface ResolveContext {
  tenantId: string;
  plan?: string | undefined;
}

export interface Explanation<D extends Definition = Definition> {
  /** What `resolveOne` returns. */
  winner: D | undefined;
  /** The tenant's definitions of the slug, highest tier first. */
  candidates: {
    definition: D;
    status: "active" | "shadowed" | "disabled" | "off_plan";
    reason: string;
  }[];
}

/** Picks, for one tenant, one definition per slug. It returns the objects that it was given. */
export class DefinitionResolver<D extends Definition = Definition> {
  /** Tenant, then slug, then its definitions, highest tier first. */
  readonly #tenants = new Map<string, Map<string, D[]>>();

  /** `tierOrder` runs from lowest to highest. */
  constructor(definitions: Iterable<D>, options: { tierOrder?: readonly SourceTier[] } = {}) {
    const { tierOrder = TIER_ORDER } = options;
    // Rows often come from a database, where `enabled: 0` or a plan as a string would fail open.
    const schema = z.object({
      slug: z.string().min(1),
      tenantId: z.string(),
      sourceTier: z.enum(tierOrder),
      availabilityPlans: z.array(z.string()).nullish(),
      enabled: z.boolean().nullish(),
    });
    let index = 0;
    for (const definition of definitions) {
      const [issue] = schema.safeParse(definition).error?.issues ?? [];
      if (issue) {
        const place = [`definitions[${index}]`, ...issue.path].join(".");
        throw new DefinitionError("invalid_definition", `${place}: ${issue.message}`);
      }
      index++;
      const slugs = this.#tenants.get(definition.tenantId) ?? new Map<string, D[]>();
      this.#tenants.set(definition.tenantId, slugs);
      if (!slugs.get(definition.slug)?.push(definition)) slugs.set(definition.slug, [definition]);
    }
    const rank = ({ sourceTier }: D): number => tierOrder.indexOf(sourceTier);
    for (const slugs of this.#tenants.values()) {
      for (const rivals of slugs.values()) rivals.sort((a, b) => rank(b) - rank(a));
    }
  }

  /** The tenant's definitions, in the order in which their slugs were first given. */
  resolve(context: ResolveContext): D[] {
    const rivalries = [...(this.#slugsOf(context)?.values() ?? [])];
    return rivalries.flatMap((rivals) => pick(rivals, context.plan) ?? []);
  }

  resolveOne(slug: string, context: ResolveContext): D | undefined {
    return pick(this.#slugsOf(context)?.get(slug) ?? [], context.plan);
  }

  explain(slug: string, context: ResolveContext): Explanation<D> {
    const rivals = this.#slugsOf(context)?.get(slug) ?? [];
    const winner = pick(rivals, context.plan);
    const topTier = rivals[0]?.sourceTier;
    const candidates = rivals.map((definition) => {
      const isTop = definition.sourceTier === topTier;
      const status = isTop ? (whyHidden(definition, context.plan) ?? "active") : "shadowed";
      if (status === "active" && definition !== winner) {
        const reason = `an earlier definition in the ${topTier} tier has this slug`;
        return { definition, status: "shadowed" as const, reason };
      }
      const reasons = {
        active: `${topTier} is the highest tier with this slug`,
        shadowed: `the ${topTier} tier has this slug${winner ? "" : ", and hides it"}`,
        disabled: "it is disabled",
        off_plan: `it needs one of these plans: ${definition.availabilityPlans?.join(", ")}`,
      };
      return { definition, status, reason: reasons[status] } as const;
    });
    return { winner, candidates };
  }

  #slugsOf(context: ResolveContext): Map<string, D[]> | undefined {
    const tenantId: unknown = context?.tenantId;
    if (typeof tenantId === "string" && tenantId.trim()) return this.#tenants.get(tenantId);
    throw new DefinitionError("missing_tenant", "tenantId is required, as a non-empty string");
  }
}

/** Only the highest tier competes: hiding its definition must not uncover the one that it replaced. */
function pick<D extends Definition>(rivals: D[], plan: string | undefined): D | undefined {
  const topTier = rivals[0]?.sourceTier;
  return rivals.find((rival) => rival.sourceTier === topTier && !whyHidden(rival, plan));
}

function whyHidden(
  { enabled, availabilityPlans: plans }: Definition,
  plan: string | undefined,
): "disabled" | "off_plan" | undefined {
  if (enabled === false) return "disabled";
  return plans?.length && (plan === undefined || !plans.includes(plan)) ? "off_plan" : undefined;
}
