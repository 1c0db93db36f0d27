// Only stops Next.js from looking for updates. The package needs no setting.
export default { experimental: { agentUpgrade: false } };
