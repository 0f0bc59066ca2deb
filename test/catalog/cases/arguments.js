import { expect } from "vitest";

const GIVEN = {
  zero: 0,
  no: false,
  empty: "",
  digits: "007",
  json: '{"a":1}',
  ratio: 1.5,
  filter: { tags: ["a"] },
};

const CHANGES = [{ zero: undefined }, { no: "false" }, { digits: 7 }, { filter: '{"tags":["a"]}' }];

export const argumentCases = {
  "arguments.every_type": {
    async check({ peer }) {
      const arrived = async (change) => {
        const params = { name: "check_arguments", arguments: { ...GIVEN, ...change } };
        return (await peer.call(params)).report.argumentsArrived;
      };
      expect(await arrived({})).toBe(true);
      for (const change of CHANGES) expect(await arrived(change)).toBeUndefined();
    },
  },
};
