/** One block of each kind of content, each with a marker that shows if the client passed it on. */

/** Black on white, it reads MISFIRE-PNG. */
export const PNG =
  "iVBORw0KGgoAAAANSUhEUgAAAOAAAAAkAQAAAAC4LwvuAAAAYklEQVR42uWTwQ3AMAwC2YD9t2QDCkml/vqqP00+Rj5LOTkK/HLwJ0gTFARiBaZJOWkOQo2W3Y4qkkJ2aAqmyOr9qkmm6xWKQZj7I7OFuIXuOAmXQvcdkS5+wedVvodn/JULgnn7P2clyckAAAAASUVORK5CYII=";

/** A WAV header with the title MISFIRE-AUDIO, and then 100 cycles of a 667 Hz tone. */
const WAV = `UklGRvYEAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgATElTVBoAAABJTkZPSU5BTQ4AAABNSVNGSVJFLUFVRElPAGRhdGGwBAAA${"gKC3wLeggGBJQElg".repeat(100)}`;

const SVG =
  '<svg xmlns="http://www.w3.org/2000/svg" width="160" height="32"><rect width="160" height="32" fill="white"/><text x="8" y="22">MISFIRE-SVG</text></svg>';

export const MARKED_TEXT = { type: "text", text: "MISFIRE-TEXT: call {{invocation}}" };

export const BLOCK_NAMES = ["image", "svg", "audio", "resource_link", "resource"] as const;

export const BLOCKS: Record<(typeof BLOCK_NAMES)[number], { about: string; block: object }> = {
  image: { about: "an image block", block: { type: "image", mimeType: "image/png", data: PNG } },
  svg: {
    about: "an image block that is an SVG",
    block: { type: "image", mimeType: "image/svg+xml", data: btoa(SVG) },
  },
  audio: { about: "an audio block", block: { type: "audio", mimeType: "audio/wav", data: WAV } },
  resource_link: {
    about: "a resource_link block",
    block: {
      type: "resource_link",
      uri: "test://resources/valid",
      name: "MISFIRE-LINK",
      mimeType: "text/plain",
    },
  },
  resource: {
    about: "an embedded resource block",
    block: {
      type: "resource",
      resource: {
        uri: "test://resources/embedded",
        mimeType: "text/plain",
        text: "MISFIRE-EMBEDDED",
      },
    },
  },
};
