import { asObject, isObject } from "../../core/json.ts";
import { metaKey } from "../../core/revisions.ts";
import { randomId } from "../seal.ts";
import { type Incoming, isListening } from "./incoming.ts";

const SUBSCRIPTIONS = new Map<unknown, string>([
  ["notifications/tools/list_changed", "toolsListChanged"],
  ["notifications/prompts/list_changed", "promptsListChanged"],
  ["notifications/resources/list_changed", "resourcesListChanged"],
]);

/** The start of the id of every request that the server makes up itself. */
export const OWN_ID_PREFIX = "misfire-";

export const ownRequestId = () => OWN_ID_PREFIX + randomId();

const isSubscription = (incoming: Incoming) => incoming.era === "modern" && isListening(incoming);

/** Whether the protocol lets a server send `message` on the stream that `incoming` opened. */
export function mayBeSent(message: unknown, incoming: Incoming): boolean {
  const { id, method, params } = asObject(message);
  if (isSubscription(incoming)) {
    const subscription = SUBSCRIPTIONS.get(method);
    const wanted = asObject(incoming.params.notifications);
    if (method === "notifications/resources/updated")
      return [wanted.resourceSubscriptions].flat().includes(asObject(params).uri);
    return subscription !== undefined && wanted[subscription] === true;
  }
  if (method === "notifications/progress") {
    const { progressToken } = incoming.meta;
    return progressToken !== undefined && asObject(params).progressToken === progressToken;
  }
  if (incoming.era === "legacy" || method === undefined) return true;
  if (method === "notifications/message") return metaKey("logLevel") in incoming.meta;
  // A modern server asks through `input_required`, never with a request of its own.
  return id === undefined;
}

/** A notification on a modern listening stream names its subscription. */
export function addressTo(incoming: Incoming, message: unknown): unknown {
  if (!isSubscription(incoming) || !isObject(message) || !("method" in message)) return message;
  const params = asObject(message.params);
  const _meta = { [metaKey("subscriptionId")]: incoming.id, ...asObject(params._meta) };
  return { ...message, params: { ...params, _meta } };
}
