import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { CUSTOM, queryClient, scriptPath, scriptQuery, scriptsQuery } from "../api/queries.ts";
import { send } from "../api/request.ts";
import { Button } from "../ui/button.tsx";
import { Confirm } from "../ui/dialog.tsx";
import { navigate } from "../ui/router.tsx";
import { useEdit } from "./use-save.ts";

export function DeleteScript({ name }: { name: string }) {
  const [asking, setAsking] = useState(false);
  const [, setEdit] = useEdit(CUSTOM + name);
  const remove = useMutation({
    mutationFn: () => send("DELETE", scriptPath(name)),
    onSuccess() {
      setEdit(undefined);
      navigate("/scenarios", { replace: true });
      // If the script is armed, its editor is still the one on show.
      queryClient.resetQueries(scriptQuery(name));
      return queryClient.invalidateQueries(scriptsQuery);
    },
  });
  return (
    <>
      <Button look="quiet" icon="trash" onClick={() => setAsking(true)}>
        Delete
      </Button>
      {asking && (
        <Confirm
          title={`Delete ${name}?`}
          verb="Delete"
          action={remove}
          onClose={() => setAsking(false)}
        >
          <p>A run that already holds this script goes on.</p>
        </Confirm>
      )}
    </>
  );
}
