/** Whether an Accept-Encoding header names this coding, with a weight above zero. */
export const offers = (header: string, coding: string): boolean =>
  header
    .split(",")
    .map((entry) => entry.toLowerCase().replaceAll(" ", "").split(";q="))
    .some(([name, weight = "1"]) => (name === coding || name === "*") && Number(weight) > 0);
