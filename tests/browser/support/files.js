export const THREE_POINTS_CSV = 'x,y\n0,0\n4,1\n2,5\n';

export const pickFile = ({ page }, name, content) =>
  page
    .getByLabel('Open file')
    .setInputFiles({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(content) });
