// Written by `docent init`. Adds the skills that fit each prompt, under both of OpenCode's plugin interfaces.
import { execFile } from "node:child_process";

const PROGRAM = "docent-program";

// Never rejects: a failure here must not cost the user their prompt.
function withSkills(prompt: string, cwd?: string): Promise<string> {
  return new Promise<string>((resolve) => {
    const child = execFile(PROGRAM, ["hook"], { cwd, timeout: 5000 }, (error, block) =>
      resolve(error || !block.trim() ? prompt : `${prompt}\n\n${block.trim()}`),
    );
    child.stdin?.on("error", () => {}).end(prompt);
  }).catch(() => prompt);
}

export default {
  id: "docent",
  // OpenCode 1
  async server({ directory }: any) {
    return {
      async "chat.message"(_input: any, output: any) {
        const part = output.parts.find((part: any) => part.type === "text" && !part.synthetic);
        if (part) part.text = await withSkills(part.text, directory);
      },
    };
  },
  // OpenCode 2
  async setup(context: any) {
    await context.session?.hook?.("prompt", async (event: any) => {
      event.prompt.text = await withSkills(event.prompt.text, context.location?.directory);
    });
  },
};
