export interface ServerOptions {
  /** By default, any free one. */
  port?: number;
  host?: string;
  /** The URL that clients reach it by, behind a tunnel or in a container. */
  publicUrl?: string;
  /** Where runs and the record are kept. By default, a temporary folder that `stop` deletes. */
  data?: string;
  /** Apply the limits of a hosted copy to `/mcp`. */
  rateLimit?: boolean;
  /** The owner's token. By default, the one in the data folder. */
  token?: string;
  /** Deployment settings, such as `ALLOWED_ORIGINS`. */
  settings?: Record<string, string>;
}
