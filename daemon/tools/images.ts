import type { Image } from '../../protocol/messages/daemon';

// Base64 may be wrapped at 76 or 64 columns. Anything looser would swallow the words after an image.
const DATA_URL =
  /data:(image\/(?:png|jpeg|gif|webp));base64,((?:(?:[A-Za-z0-9+/]{76}|[A-Za-z0-9+/]{64})(?:\r?\n|(?:\\r)?\\n))*[A-Za-z0-9+/]+={0,2})/g;

export const withoutImages = (text: string): string => text.replace(DATA_URL, '<<image-000-capped>>');

/** Takes the images out of a reply's strings, and numbers them across the reply. */
export class ImageCollector {
  readonly images: Image[] = [];
  omitted = 0;

  constructor(private readonly max: number) {}

  extract(text: string): string {
    return text.replace(DATA_URL, (_, mimeType: string, base64: string) => {
      if (this.images.length >= this.max) return `<<image-${this.images.length + ++this.omitted}-capped>>`;
      // Encoding again mends the padding, which clients check.
      const data = Buffer.from(base64.replace(/\\[rn]/g, ''), 'base64').toString('base64');
      return `<<image-${this.images.push({ mimeType, data })}>>`;
    });
  }
}
