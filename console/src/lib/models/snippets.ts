interface Snippet {
  label: string;
  text: (baseUrl: string, model: string) => string;
}

const MESSAGES = '[{"role": "user", "content": "What can you help me with?"}]';
const GOVERNED = '{"attach": ["*"], "auto_execute": ["*"]}';

/** A model's id holds nothing that would need quoting in any of these. */
export const SNIPPETS = {
  javascript: {
    label: 'JavaScript',
    text: (baseUrl, model) => `import OpenAI from "openai";

const client = new OpenAI({ baseURL: "${baseUrl}", apiKey: process.env.AGENT_KEY });
const reply = await client.chat.completions.create({
  model: "${model}",
  messages: ${MESSAGES},
  governed_tools: ${GOVERNED},
});
console.log(reply.choices[0].message.content);`,
  },
  python: {
    label: 'Python',
    text: (baseUrl, model) => `import os
from openai import OpenAI

client = OpenAI(base_url="${baseUrl}", api_key=os.environ["AGENT_KEY"])
reply = client.chat.completions.create(
    model="${model}",
    messages=${MESSAGES},
    extra_body={"governed_tools": ${GOVERNED}},
)
print(reply.choices[0].message.content)`,
  },
  curl: {
    label: 'curl',
    text: (baseUrl, model) => `curl ${baseUrl}/chat/completions \\
  -H "Authorization: Bearer $AGENT_KEY" -H "Content-Type: application/json" \\
  -d '{
    "model": "${model}",
    "messages": ${MESSAGES},
    "governed_tools": ${GOVERNED}
  }'`,
  },
} satisfies Record<string, Snippet>;
