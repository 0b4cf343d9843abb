import { floatsPerVertex } from './geometry.js';

const stride = floatsPerVertex * Float32Array.BYTES_PER_ELEMENT;

export class Mesh {
  #gl;
  #length = 0;

  constructor(gl, program) {
    this.#gl = gl;
    gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
    for (const [index, name] of ['position', 'colour'].entries()) {
      const attribute = gl.getAttribLocation(program, name);
      gl.enableVertexAttribArray(attribute);
      gl.vertexAttribPointer(attribute, 3, gl.FLOAT, false, stride, (index * stride) / 2);
    }
  }

  upload(vertices) {
    const gl = this.#gl;
    if (vertices.length > this.#length) {
      this.#length = vertices.length;
      gl.bufferData(gl.ARRAY_BUFFER, vertices.byteLength, gl.DYNAMIC_DRAW);
    }
    gl.bufferSubData(gl.ARRAY_BUFFER, 0, vertices);
  }

  draw() {
    this.#gl.drawArrays(this.#gl.TRIANGLES, 0, this.#length / floatsPerVertex);
  }
}
