/** The first of the browser's languages that the page supports. */
export const language = navigator.languages.map((tag) => tag.split('-')[0]).find((id) => /^(en|ko)$/.test(id)) ?? 'en';

export function selectTranslation<T>(english: T, korean: NoInfer<T>): T {
  return language === 'ko' ? korean : english;
}
