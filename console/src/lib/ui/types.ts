import type { Component } from 'svelte';

export type Tone = 'neutral' | 'accent' | 'success' | 'warning' | 'danger';
export type Icon = Component;
