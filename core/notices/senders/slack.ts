import type { Attempt, SlackTarget } from '../model.ts';
import type { Notice } from '../notice.ts';
import { type Means, post } from './post.ts';

/** The three characters with which Slack marks links and mentions. */
function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

export function sendToSlack(means: Means, target: SlackTarget, notice: Notice): Promise<Attempt> {
  const { headline, lines, link } = notice;
  const linked = `<${escaped(link.url)}|${link.label}>`;
  const plain = escaped([headline, ...lines].join('\n'));
  const message = {
    // For previews, and for programs that take Slack's webhooks and ignore its blocks.
    text: `${headline}\n${linked}`,
    blocks: [
      { type: 'section', text: { type: 'plain_text', text: plain, emoji: false } },
      { type: 'section', text: { type: 'mrkdwn', text: linked, verbatim: true } },
    ],
    unfurl_links: false,
    unfurl_media: false,
  };
  return post(means, target, JSON.stringify(message));
}
