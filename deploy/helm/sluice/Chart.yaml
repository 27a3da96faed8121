apiVersion: v2
name: sluice
description: A self-hosted gateway between AI agents and the MCP servers they use
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.27.0-0'
