import { useMutation } from "@tanstack/react-query";
import type { SavedScript, Script } from "../../../worker/types.ts";
import { queryClient, scriptPath, scriptQuery, scriptsQuery } from "../api/queries.ts";
import { request } from "../api/request.ts";
import { arm } from "../armed/arm.ts";
import { useDraft } from "../ui/drafts.ts";

/** An editor's name and text, once either has been typed in. */
export interface Edit {
  name: string;
  text: string;
  /** Of a saved script: the version that the typing began from. */
  basedOn?: string;
}

export const useEdit = (editor: string) => useDraft<Edit>(`script ${editor}`);

interface Saving {
  name: string;
  script: Script;
  /** The `savedAt` that it is meant to replace, or "nothing". Absent, it replaces whatever there is. */
  replaces?: string;
  /** The name that it is to lose, unless that has been saved again since `basedOn`. */
  former?: { renames: string; basedOn: string };
  thenArm: boolean;
}

export const useSave = (onSaved: (saved: SavedScript) => void) =>
  useMutation({
    async mutationFn(saving: Saving) {
      const { name, script, replaces = "", former, thenArm } = saving;
      const path = `${scriptPath(name)}?${new URLSearchParams({ replaces, ...former })}`;
      const saved = await request<SavedScript>("PUT", path, { body: { script } });
      await queryClient.cancelQueries(scriptQuery(name));
      queryClient.setQueryData(scriptQuery(name).queryKey, saved);
      if (thenArm) await arm({ scenario: saved.scenario });
      if (former) void queryClient.invalidateQueries(scriptQuery(former.renames));
      await queryClient.invalidateQueries(scriptsQuery);
      onSaved(saved);
    },
  });
