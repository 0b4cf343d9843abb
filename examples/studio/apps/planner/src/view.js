import { verticesOf } from './geometry.js';
import { Mesh } from './mesh.js';

const vertexShader = `
  attribute vec3 position;
  attribute vec3 colour;
  uniform float angle;
  uniform float aspect;
  varying vec3 shade;
  void main() {
    float across = position.x * cos(angle) - position.z * sin(angle);
    float towards = position.x * sin(angle) + position.z * cos(angle);
    float up = position.y * 0.85 - towards * 0.53;
    float near = position.y * 0.53 + towards * 0.85;
    gl_Position = vec4(across / aspect * 0.34, up * 0.34 - 0.2, -near * 0.1, 1.0);
    shade = colour;
  }`;

const fragmentShader = `
  precision mediump float;
  varying vec3 shade;
  void main() {
    gl_FragColor = vec4(shade, 1.0);
  }`;

function link(gl) {
  const program = gl.createProgram();
  for (const [type, source] of [
    [gl.VERTEX_SHADER, vertexShader],
    [gl.FRAGMENT_SHADER, fragmentShader],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  return program;
}

export function createView(canvas) {
  const gl = canvas.getContext('webgl');
  if (!gl) throw new Error('The 3D view needs WebGL.');
  const program = link(gl);
  const mesh = new Mesh(gl, program);
  let angle = Math.PI / 4;

  gl.useProgram(program);
  gl.enable(gl.DEPTH_TEST);
  gl.clearColor(1, 1, 1, 1);
  gl.uniform1f(gl.getUniformLocation(program, 'aspect'), canvas.width / canvas.height);

  function draw() {
    gl.uniform1f(gl.getUniformLocation(program, 'angle'), angle);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    mesh.draw();
  }

  return {
    show(room) {
      mesh.upload(verticesOf(room));
      requestAnimationFrame(draw);
    },
    turn() {
      angle += Math.PI / 2;
      requestAnimationFrame(draw);
    },
  };
}
