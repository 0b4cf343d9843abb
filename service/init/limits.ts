export const initLimits = {
  searchedFilesMax: 2000, // Of one folder, the shallowest first. Ports and settings are named near the top.
} as const;
