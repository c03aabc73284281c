// Generated from protocol/calls.schema.json by `npm run generate:types`. Do not edit.

export type Description = {
  room: string;
  scene: string;
  scenes: Array<string>;
  tick: number;
  paused: boolean;
  viewers: number;
  can_control: boolean;
  holds_user_data: boolean;
  world: [number, number, number, number];
  touring: boolean;
  params: Record<string, number | boolean | string>;
  schema: Record<string, {
    type: "integer" | "number" | "boolean" | "choice";
    default: unknown;
    label: string;
    order: number;
    min?: number;
    max?: number;
    scale?: "log";
    slider_min?: number;
    choices?: Array<string>;
    values?: Array<number>;
  }>;
  geographic?: boolean;
  terrain?: {
    size: number;
    height_scale: number;
    heights_id: number;
    min_height: number;
    max_height: number;
    sea_level: number;
    image: {
      name: string | null;
      width: number;
      height: number;
      bits: number;
    } | null;
  };
  data?: {
    kind: "points" | "boxes";
    source: "file" | "live" | "none";
    count: number;
    extent: [number, number, number, number] | null;
    core: [number, number, number, number] | null;
    edition: number;
    name: string | null;
    report: Record<string, unknown> | null;
    time: {
      from: number;
      to: number;
      dates: boolean;
      loop_seconds: number;
    } | null;
  };
};

export type Calls = {
  "camera.set": {
    params: {
      position: [number, number, number];
      target: [number, number, number];
    } | {
      tour: true;
    };
    result: {
      tick: number;
    };
  };
  "control.unlock": {
    params: {
      token: string;
    };
    result: {
      can_control: boolean;
    };
  };
  "index.tune": {
    params: {
      query_size?: number;
      queries?: number;
      float?: boolean;
      workload?: "box" | "radius" | "nearest" | "pairs";
      k?: number;
    };
    result: {
      tick: number;
      items: number;
      measured_items: number;
      boxes: boolean;
      float: boolean;
      geographic: boolean;
      query_size: number;
      queries: number;
      hits: number;
      candidates: Array<{
        index: "quadtree" | "grid" | "scan";
        capacity: number | null;
        max_depth: number | null;
        default: boolean;
        depth: number;
        build_us: number;
        query_us: number;
        total_us: number;
        bytes: number;
        rounds: number;
        noise: number | null;
        within_noise: boolean;
        header: string;
        code: string;
        labels: {
          build: string;
          query: string;
          total: string;
          memory: string;
        };
      }>;
      best: {
        index: "quadtree" | "grid" | "scan";
        capacity: number | null;
        max_depth: number | null;
        default: boolean;
        depth: number;
        build_us: number;
        query_us: number;
        total_us: number;
        bytes: number;
        rounds: number;
        noise: number | null;
        within_noise: boolean;
        header: string;
        code: string;
        labels: {
          build: string;
          query: string;
          total: string;
          memory: string;
        };
      };
      skipped: number;
      verdict: string;
      workload: "box" | "radius" | "nearest" | "pairs";
      k: number;
      comparison: {
        baseline: number;
        relation: "same" | "tied" | "percent_longer" | "times_as_long";
        amount: number;
        tied: Array<number>;
      };
    };
  };
  "params.set": {
    params: Record<string, number | boolean | string>;
    result: {
      tick: number;
      params: Record<string, number | boolean | string>;
    };
  };
  "query.explain": {
    params: {
      box: [number, number, number, number];
      limit?: number;
    } | {
      center: [number, number];
      radius: number;
      limit?: number;
    } | {
      point: [number, number];
      k: number;
      limit?: number;
    };
    result: {
      tick: number;
      steps: Array<{
        cell: [number, number, number, number];
        verdict: "skip" | "descend" | "open";
        depth: number;
        count: number;
        checked: number;
        found: number;
        reach?: [number | null, number | null, number | null, number | null];
      }>;
      truncated: boolean;
      opened: number;
      checked: number;
      found: number;
    };
  };
  "query.nearest": {
    params: {
      point: [number, number];
      k: number;
    };
    result: {
      tick: number;
      ids: Array<string | number>;
      distances: Array<number | null>;
      places?: Array<[number, number] | [number, number, number, number]>;
    };
  };
  "query.set": {
    params: {
      box: [number, number, number, number];
    } | {
      center: [number, number];
      radius: number;
    } | {
      point: [number, number];
      k: number;
    } | {
      tour: true;
    };
    result: {
      tick: number;
    };
  };
  "room.create": {
    params: {
      scene?: string;
      params?: Record<string, number | boolean | string>;
      copy?: boolean;
      name?: string;
    };
    result: {
      room: string;
      token: string;
      params: Record<string, number | boolean | string>;
      lowered: Array<string>;
      limits?: {
        upload_bytes: number;
        items: number;
        lifetime_s: number;
      };
    };
  };
  "room.describe": {
    params: Record<string, never>;
    result: Description;
  };
  "room.share": {
    params: {
      page_url?: string;
    };
    result: {
      url: string;
      qr: Array<string>;
      reach: "network" | "loopback" | "container";
    };
  };
  "scene.set": {
    params: {
      scene: string;
      params?: Record<string, number | boolean | string>;
      discard?: boolean;
    };
    result: Description;
  };
  "sim.pause": {
    params: Record<string, never>;
    result: {
      tick: number;
    };
  };
  "sim.reset": {
    params: Record<string, never>;
    result: {
      tick: number;
    };
  };
  "sim.resume": {
    params: Record<string, never>;
    result: {
      tick: number;
    };
  };
  "sim.seek": {
    params: {
      time: number;
    };
    result: {
      tick: number;
      time: number;
    };
  };
  "sim.step": {
    params: {
      ticks?: number;
    };
    result: {
      tick: number;
    };
  };
  "stream.ack": {
    params: {
      frame: number;
    };
    result: Record<string, never>;
  };
  "stream.start": {
    params: {
      width: number;
      height: number;
      view?: [number, number, number, number] | null;
      fps?: number;
      ack?: boolean;
    };
    result: Record<string, never>;
  };
  "stream.stop": {
    params: Record<string, never>;
    result: Record<string, never>;
  };
  "view.set": {
    params: {
      view?: [number, number, number, number] | null;
      width?: number;
      height?: number;
      query?: [number, number, number, number] | {
        center: [number, number];
        radius: number;
      } | {
        point: [number, number];
        k: number;
      } | null;
    };
    result: Record<string, never>;
  };
};

export type Notifications = {
  "origin.lost": {
    message: string;
  };
  "room.changed": Description;
  "room.locked": {
    message: string;
  };
};

export type ErrorCode = -32700 | -32600 | -32601 | -32602 | -32603 | -32001 | -32002 | -32003;
