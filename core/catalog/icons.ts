import { fileTypeFromBuffer } from 'file-type';
import { Problem } from '../problem.ts';

const MAX_ICON_BYTES = 64 * 1024;

export interface Icon {
  type: string;
  bytes: Buffer;
}

const SVG = 'image/svg+xml';
const UPLOADED_TYPES = new Set(['image/png', 'image/apng', 'image/jpeg', 'image/webp', SVG]);
/** Sites still serve their own icon in these two. */
const FETCHED_TYPES = new Set([...UPLOADED_TYPES, 'image/x-icon', 'image/gif']);
const XML_PROLOGUE = /\s*(?:<\?[^>]*\?>|<!--[^]*?-->|<!DOCTYPE[^>[]*(?:\[[^\]]*\]\s*)?>)/y;

/** @param iconData base64, bare or as a `data:` URL, whose stated type counts for nothing */
export async function readIconUpload(iconData: string): Promise<Icon> {
  const base64 = iconData.replace(/^\s*data:[^,]*;base64,/, '');
  if (/[^\w+/=\s-]/.test(base64))
    throw Problem.invalid('The icon must be sent as base64, or as a base64 data: URL.');
  const bytes = Buffer.from(base64, 'base64');
  if (bytes.length > MAX_ICON_BYTES)
    throw Problem.invalid('The icon is over the size limit of 64 KB; choose a smaller one.');
  const type = await typeOf(bytes);
  if (!type || !UPLOADED_TYPES.has(type))
    throw Problem.invalid('The icon must be a PNG, JPEG, WebP or SVG image.');
  return { type, bytes };
}

export async function readFetchedIcon(bytes: Buffer): Promise<Icon | undefined> {
  const type = await typeOf(bytes);
  return type && FETCHED_TYPES.has(type) ? { type, bytes } : undefined;
}

async function typeOf(bytes: Buffer): Promise<string | undefined> {
  return isSvg(bytes.toString()) ? SVG : (await fileTypeFromBuffer(bytes))?.mime;
}

/** SVG is text, and has no signature for file-type to find. */
function isSvg(text: string): boolean {
  let rootAt = (XML_PROLOGUE.lastIndex = 0);
  while (XML_PROLOGUE.test(text)) rootAt = XML_PROLOGUE.lastIndex;
  return /^\s*<svg[\s>]/.test(text.slice(rootAt));
}
