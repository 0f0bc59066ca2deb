/** The ways in which a client makes itself known to an authorization server. */
export const IDENTITIES = ["dynamic", "preregistered", "metadata_document"] as const;

/** The client that a run's authorization server knows beforehand, unless its script names another. */
export const KNOWN_CLIENT_ID = "misfire-client";

/** A client id for a client that has no metadata document of its own. Nobody fetches it. */
export const CLIENT_METADATA_URL = "https://client.invalid/metadata.json";
